import { forEachChild, parse, type ParsedScript, type SyntaxNode } from 'unbash';

/** The command as it was written, then its arguments as it will get them. */
export type Words = readonly string[];

// All else is refused: loops and functions bind names, expansions hide what will run, and shells disagree about
// `$'…'` and here-documents.
const PLAIN_SYNTAX = new Set<SyntaxNode['type']>([
  'Script',
  'Statement',
  'AndOr',
  'Pipeline',
  'Negation',
  'Subshell',
  'BraceGroup',
  'CompoundList',
  'If',
  'Elif',
  'Redirected',
  'FileDescriptor',
  'Command',
  'Word',
  'Literal',
  'SingleQuoted',
  'DoubleQuoted',
  'Glob',
  'BraceExpansion',
]);

/** Every command that a shell line runs, or undefined if that cannot be told from the line alone. */
export function commandsIn(line: string): Words[] | undefined {
  const script = parseLine(line);
  if (!script) return undefined;
  const commands: Words[] = [];
  for (const node of nodesOf(script)) {
    if (!PLAIN_SYNTAX.has(node.type) && !joinsStreams(node)) return undefined;
    if (node.type !== 'Command') continue;
    const args = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
    commands.push([node.name?.text ?? '', ...args]);
  }
  return commands.length > 0 ? commands : undefined;
}

/** As in `2>&1`. With a word for its target, `>&` writes to a file. */
function joinsStreams(node: SyntaxNode): boolean {
  return node.type === 'Redirect' && /^[<>]&$/.test(node.operator) && /^[\d-]$/.test(node.target?.text ?? '');
}

/** The words of a line with their quoting removed, those in substitutions too. Failing that, its whole text. */
export function wordsIn(line: string): string[] {
  const script = parseLine(line);
  if (!script) return [line, line.replace(/["'\\]/g, '')];
  const words: string[] = [];
  for (const node of nodesOf(script)) {
    if (node.type === 'Word') words.push(node.value);
    if (node.type === 'HereDocBody') words.push(node.text);
  }
  return words;
}

export const MAX_LINE_LENGTH = 65_536;
// The parser goes over a line again for each substitution that it is nested in.
const MAX_SUBSTITUTIONS = 16;

function parseLine(line: string): ParsedScript | undefined {
  if (line.length > MAX_LINE_LENGTH || line.includes('\0')) return undefined;
  if ((line.match(/[$<>]\(|\$[{[]/g)?.length ?? 0) > MAX_SUBSTITUTIONS) return undefined;
  const script = parse(line);
  return script.errors?.length ? undefined : script;
}

// In source order, and without recursion, since the line decides how deep the tree is.
function* nodesOf(root: SyntaxNode): Generator<SyntaxNode> {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    for (const child of children.reverse()) pending.push(child);
  }
}
