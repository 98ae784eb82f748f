import { forEachChild, type ParsedScript, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { UNKNOWN } from './action.ts';
import { marksOf, TOKEN_VARIABLE } from './marks.ts';
import { inner, type Scope, spend } from './scope.ts';

const SECRET_VARIABLE = /(?:^|_)(?:TOKEN|SECRET|PASSWORD|PASSWD|(?:API|SECRET|SECRET_ACCESS|PRIVATE)_?KEY)$/;
/** Where the value of an unquoted variable is split into words. */
const BREAK = '\x1f';
const MAX_ALTERNATIVES = 256;

/** The words that the shell makes of one. Globs stay as they are. */
export function expandWord(word: Word, scope: Scope): string[] {
  if (!word.parts) return [word.value];
  let words = [''];
  for (const part of word.parts) {
    const texts =
      part.type === 'BraceExpansion' ? expandBraces(part, scope) : [expandPart(part, scope, false)];
    spend(scope, words.length * texts.length * ((words[0]?.length ?? 0) / 8 + 1));
    words = words.flatMap((start) => texts.map((text) => start + text));
  }
  return words.flatMap((one) => (one.includes(BREAK) ? one.split(BREAK).filter(Boolean) : one));
}

/** As between double quotes. */
export function expandText(parts: readonly WordPart[] | undefined, plain: string, scope: Scope): string {
  return parts ? parts.map((part) => expandPart(part, scope, true)).join('') : plain;
}

function expandPart(part: WordPart, scope: Scope, quoted: boolean): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandText(part.parts, '', scope);
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      expandChildren(part, scope);
      return part.type === 'ExtendedGlob' ? '*' : part.text;
    case 'ProcessSubstitution':
      return marksOf(scope.read.substitution(part.script, scope));
    default: {
      const value = valueOf(part, scope);
      spend(scope, value.length);
      return quoted ? value : value.replace(/\s+/g, BREAK);
    }
  }
}

function valueOf(part: WordPart, scope: Scope): string {
  if (part.type === 'SimpleExpansion') return variable(part.text.slice(1), scope);
  if (part.type === 'CommandExpansion') return scope.read.substitution(part.script, scope).trimEnd();
  const inside = expandChildren(part, scope);
  if (part.type !== 'ParameterExpansion' || part.prefix || part.index) return marksOf(inside);
  const { operation, parameter } = part;
  if (operation?.operator.endsWith('=')) assign(parameter, UNKNOWN, scope);
  const keepsValue = !operation || (operation.type === 'Default' && !operation.operator.endsWith('+'));
  return keepsValue ? variable(parameter, scope) : marksOf(inside);
}

/** Reads the substitutions inside syntax that has no value here, such as a test or arithmetic. */
export function expandChildren(node: SyntaxNode, outer: Scope): string {
  let text = '';
  forEachChild(node, (child) => {
    const scope = inner(outer);
    spend(scope, child.end - child.pos);
    text += child.type === 'Script' ? scope.read.substitution(child, scope) : expandChildren(child, scope);
  });
  return text;
}

export function variable(name: string, { variables, cwd, reading }: Scope): string {
  const value = variables.get(name);
  if (value !== undefined) return value;
  if (name === 'HOME') return reading.call.installation?.home ?? '~';
  if (name === 'PWD') return cwd.startsWith('/') ? cwd : '.';
  if (name === 'TMPDIR' || name === 'RUNNER_TEMP') return '/tmp';
  if (name === 'IFS') return ' ';
  return SECRET_VARIABLE.test(name) ? TOKEN_VARIABLE : UNKNOWN;
}

export function assign(name: string, value: string, scope: Scope): void {
  const { variables, conditional, reading } = scope;
  const earlier = variables.get(name) ?? value;
  variables.set(name, conditional && earlier !== value ? marksOf(earlier + value) : value);
  reading.binds.push(name);
}

function expandBraces(part: Extract<WordPart, { type: 'BraceExpansion' }>, scope: Scope): string[] {
  const pending = [expandText(part.parts, part.text.slice(1, -1), scope)].map((text) =>
    text.startsWith('{') && part.parts ? text : `{${text}}`,
  );
  const texts: string[] = [];
  for (let text = pending.pop(); text !== undefined; text = pending.pop()) {
    spend(scope, text.length);
    const group = /\{([^{}]*)\}/.exec(text);
    if (!group) texts.push(text);
    else if (texts.length + pending.length > MAX_ALTERNATIVES) return ['*'];
    else {
      const [start, end] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
      const list = group[1] ?? '';
      // A range such as `{1..9}` is read by its first item.
      const items = list.includes(',') ? list.split(',', MAX_ALTERNATIVES + 2) : list.split('..', 1);
      for (const item of items.reverse()) pending.push(start + item + end);
    }
  }
  return texts;
}

const LITERAL_PARTS = new Set(['Literal', 'SingleQuoted', 'DoubleQuoted', 'Glob', 'BraceExpansion']);

/** Whether every shell gives it the value that can be seen. They disagree about `$'…'`. */
export function isLiteral(parts: readonly WordPart[] | undefined): boolean {
  return (
    parts?.every((part) =>
      part.type === 'CommandExpansion'
        ? quotedText(part.script) !== undefined
        : LITERAL_PARTS.has(part.type) && isLiteral('parts' in part ? part.parts : undefined),
    ) ?? true
  );
}

/** The text in `$(cat <<'EOF' … EOF)`, which is how agents quote a message of several lines. */
export function quotedText(script: ParsedScript | undefined): string | undefined {
  const command =
    script?.commands.length === 1 && !script.errors?.length ? script.commands[0]?.command : undefined;
  if (command?.type !== 'Command' || command.name?.text !== 'cat') return undefined;
  const [document, ...others] = [...command.prefix, ...command.suffix];
  if (document?.type !== 'HereDoc' || document.descriptor || others.length > 0) return undefined;
  return document.delimiter?.quoted || !/[$`\\]/.test(document.body.text) ? document.body.text : undefined;
}
