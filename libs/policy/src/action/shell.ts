import { type Command, parse, type ParsedScript, type Redirection, type SyntaxNode } from 'unbash';
import { hostsInWord } from '../network/url.ts';
import { UNKNOWN } from './action.ts';
import { CREDENTIAL_FILE, isKnown, marksOf, PRINTED_TOKEN, TOKEN_VARIABLE } from './marks.ts';
import { readProgram } from './program.ts';
import { entryOf, programTable } from './programs/table.ts';
import type { Place, Reading } from './reading.ts';
import { inner, type Scope, spend, TooComplex } from './scope.ts';
import { windowsWords } from './windows.ts';
import { assign, expandChildren, expandText, expandWord, isLiteral, quotedText } from './words.ts';

export const MAX_LINE_LENGTH = 65_536;
// The parser goes over a line again for each substitution that it is nested in.
const MAX_LENGTH_TIMES_SUBSTITUTIONS = 4_000_000;
const WORK_PER_CHARACTER = 32;
const WORK_PER_LINE = 16_384;
const READERS = { line: readLine, substitution: readSubstitution, program: readProgram };

/** Reads a shell line, or a program and its arguments. */
export function readCommand(command: string | readonly string[], reading: Reading, place: Place): void {
  const line = typeof command === 'string' ? command : command.join(' ');
  const budget = { left: WORK_PER_LINE + WORK_PER_CHARACTER * line.length };
  const scope = {
    ...place,
    reading,
    budget,
    read: READERS,
    variables: new Map(),
    depth: 0,
    conditional: false,
    wrapped: false,
  };
  if (!isKnown(line)) reading.unread.add('line');
  try {
    if (line.length > MAX_LINE_LENGTH) throw new TooComplex();
    const output =
      typeof command === 'string' ? readLine(line, scope, '') : readProgram(command, scope, '', true);
    if (output.includes(CREDENTIAL_FILE)) reading.addRisk('reads_credentials');
    if (output.includes(PRINTED_TOKEN) || output.includes(TOKEN_VARIABLE)) reading.addRisk('prints_secret');
  } catch (error) {
    // The parser recurses, so deep nesting can overflow the stack.
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    reading.unread.add('line');
    reading.addRisk('too_complex');
    // Padding a line must not get a URL past a deny list.
    for (const host of [line, line.replace(/["'\\]/g, '')].flatMap(hostsInWord))
      reading.addContact(host, UNKNOWN, { from: 'command', sends: true, fetches: true });
  }
  if (reading.unread.has('line')) reading.addEffect('write');
}

/** This and the functions below take a command's standard input and give its output, as far as those are known. */
function readLine(line: string, scope: Scope, input: string): string {
  spend(scope, line.length);
  const substitutions = line.match(/[$<>]\(|\$[{[]/g)?.length ?? 0;
  if (substitutions * line.length > MAX_LENGTH_TIMES_SUBSTITUTIONS) throw new TooComplex();
  return readNode(parse(line), scope, input);
}

function readSubstitution(script: ParsedScript | undefined, scope: Scope): string {
  if (!script) throw new TooComplex();
  spend(scope, script.end - script.pos);
  return quotedText(script) ?? readNode(script, inner(scope), '');
}

function readAll(nodes: readonly (SyntaxNode | undefined)[], scope: Scope, input: string): string {
  let output = '';
  for (const node of nodes) if (node) output += readNode(node, scope, input);
  return output;
}

/** For what may not run. A `cd` in it is taken to last. */
function readBranch(nodes: readonly (SyntaxNode | undefined)[], scope: Scope, input: string): string {
  const branch = inner(scope);
  const output = readAll(nodes, branch, input);
  scope.cwd = branch.cwd;
  return marksOf(output);
}

function readNode(node: SyntaxNode, scope: Scope, input: string): string {
  switch (node.type) {
    case 'Script':
      // A shell runs the lines before an error, so what the parser recovered is read too.
      if (node.errors?.length) scope.reading.unread.add('line');
      return readAll(node.commands, scope, input);
    case 'CompoundList':
      return readAll(node.commands, scope, input);
    case 'Statement':
      return readNode(node.command, node.background ? inner(scope) : scope, input);
    case 'Command':
      return readSimpleCommand(node, scope, input);
    case 'Pipeline':
      if (node.prefixes.some(({ type }) => type === 'Time')) readProgram(['time'], scope, '', true);
      if (node.commands.length === 1) return readAll(node.commands, scope, input);
      return node.commands.reduce((piped, command) => readNode(command, inner(scope), piped), input);
    case 'AndOr':
      return readAndOr(node, scope, input);
    case 'Redirected':
      return withRedirections(node.redirects, scope, input, (given) => readNode(node.command, scope, given));
    case 'Subshell':
      return readNode(node.body, inner(scope), input);
    case 'BraceGroup':
      return readBranch([node.body], scope, input);
    case 'If':
      return readBranch([node.clause, node.then, ...node.elif, node.else], scope, input);
    case 'Elif':
      return readAll([node.clause, node.then], scope, input);
    case 'While':
      return readBranch([node.clause, node.body], scope, input);
    case 'For':
    case 'Select':
      return readLoop(node, scope, input);
    case 'Case':
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
        expandWord(word, scope);
      return readBranch(
        node.items.map(({ body }) => body),
        scope,
        input,
      );
    case 'Function':
      return readFunction(node, scope);
    case 'Coproc':
      scope.reading.binds.push(node.name?.value ?? 'COPROC');
      return readNode(node.body, inner(scope), '');
    case 'ArithmeticFor':
      for (const part of [node.initialize, node.test, node.update]) if (part) expandChildren(part, scope);
      return readProgram(['(('], scope, '', false) + readBranch([node.body], scope, input);
    default:
      expandChildren(node, scope);
      return readProgram([node.type === 'TestCommand' ? '[[' : '(('], scope, '', false);
  }
}

type Node<Type> = Extract<SyntaxNode, { type: Type }>;

function readAndOr({ commands, operators }: Node<'AndOr'>, scope: Scope, input: string): string {
  const chain = inner(scope);
  let output = '';
  let before = scope.cwd;
  for (const [at, command] of commands.entries()) {
    // After `||` the command before has failed, and so has its `cd`.
    const own = at === 0 ? scope : operators[at - 1] === '||' ? inner(chain, { cwd: before }) : chain;
    before = own.cwd;
    output += readNode(command, own, input);
    if (at === 0) chain.cwd = scope.cwd;
  }
  scope.cwd = chain.cwd;
  return output;
}

const MAX_TURNS = 16;

function readLoop({ name, wordlist, body }: Node<'For' | 'Select'>, scope: Scope, input: string): string {
  const words = wordlist?.flatMap((word) => expandWord(word, scope)) ?? [];
  const fits =
    words.length > 0 &&
    words.length <= MAX_TURNS &&
    words.length * (body.end - body.pos) * 8 < scope.budget.left;
  scope.reading.binds.push(name.value);
  let output = '';
  for (const value of fits ? words : [marksOf(words.join(''))]) {
    spend(scope, body.end - body.pos);
    scope.variables.set(name.value, value);
    output += readNode(body, inner(scope), input);
  }
  return marksOf(output);
}

function readFunction({ name, body }: Node<'Function'>, scope: Scope): string {
  const { reading } = scope;
  const start = reading.programs.length;
  reading.binds.push(name.value);
  const output = readNode(body, inner(scope), '');
  const onlyItself = reading.programs.slice(start).every(({ words }) => words[0] === name.value);
  if (onlyItself && reading.programs.length - start > 1) reading.addRisk('stops_machine');
  return marksOf(output);
}

function readSimpleCommand(command: Command, scope: Scope, input: string): string {
  const words: string[] = [];
  let literal = true;
  const table = programTable(scope.reading.call.programs);
  const onWindows = entryOf(table.subcommands.get(command.name?.value.toLowerCase() ?? ''))?.windows === true;
  for (const word of command.name ? [command.name, ...command.args] : []) {
    if (word.type === 'Assignment') words.push(`${word.name}=${assignedValue(word, scope)}`);
    else for (const one of windowsWords(word, onWindows, scope) ?? expandWord(word, scope)) words.push(one);
    literal &&= word.type === 'Word' && isLiteral(word.parts);
  }
  if (!isLiteral(command.name?.parts)) scope.reading.unread.add('program');
  for (const item of command.prefix)
    if (item.type === 'Assignment')
      assign(item.name, assignedValue(item, scope), command.name ? inner(scope) : scope);
  return withRedirections(command.redirects, scope, input, (given) =>
    // `$(<file)` gives the file's content.
    words.length === 0 ? (given === input ? '' : given) : readProgram(words, scope, given, literal),
  );
}

function assignedValue({ value, append, index }: Node<'Assignment'>, scope: Scope): string {
  if (index) expandWord(index, scope);
  if (value.type === 'ArrayValue')
    return marksOf(value.elements.flatMap((word) => expandWord(word, scope)).join(''));
  const text = expandText(value.parts, value.value, scope);
  return append || index ? marksOf(text) : text;
}

const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)\/([^/]+)$/;

function withRedirections(
  redirections: readonly Redirection[],
  scope: Scope,
  piped: string,
  run: (input: string) => string,
): string {
  const { reading } = scope;
  let input = piped;
  let sink: string | undefined;
  let sends = false;
  for (const redirection of redirections) {
    const { descriptor } = redirection;
    if (descriptor?.type === 'FileDescriptorVariable') reading.binds.push(descriptor.name);
    if (redirection.type === 'HereDoc') {
      input = expandText(redirection.body.parts, redirection.body.text, scope);
      continue;
    }
    const { operator, target: word } = redirection;
    const target = word ? expandWord(word, scope).join(' ') : '';
    const socket = SOCKET.exec(target);
    if (operator === '<<<') input = target;
    else if (operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target)) continue;
    else if (socket) {
      reading.addTarget(`${socket[1]}:${socket[2]}`, { from: 'command', sends: true, fetches: true });
      reading.addPath(target, 'use', scope, { from: 'redirection' });
      if (operator === '>&') reading.addRisk('changes_system');
      sends = operator !== '<';
    } else if (operator === '<') {
      input =
        marksOf(target) +
        (reading.addPath(target, 'read', scope, { from: 'redirection' }) ? CREDENTIAL_FILE : '');
    } else {
      reading.addPath(target, 'write', scope, { from: 'redirection', replaces: !/>>|<>/.test(operator) });
      if (operator === '<>') input = reading.addPath(target, 'read', scope) ? CREDENTIAL_FILE : UNKNOWN;
      else if (descriptor?.type !== 'FileDescriptor' || descriptor.value === 1) sink = target;
    }
  }
  const output = run(input);
  if (sends) reading.addSent(output);
  if (sink === undefined || /^\/dev\/(?:std|tty|fd)/.test(sink)) return output;
  if (sink !== '/dev/null') reading.addLeaks(output);
  return '';
}
