import { type SqlEffect, type SqlReading, stronger } from './reading.ts';

/** A comment, a client's own command (`\c`, `.mode`), a string, a quoted name, a word, or the end of a statement. */
const TOKEN =
  /--[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$(?![^]))|\\[a-z][^\n;]*|^\.[a-z][^\n;]*|'[^']*'?|("[^"]*"?|`[^`]*`?|[a-z_][\w$]*|;)/gm;

const READS = new Set(
  'select show describe desc explain use set begin start commit rollback end values'.split(' '),
);
/** In a procedural block or a batch, a statement may follow one of these. */
const OPENERS = new Set('begin then else loop go'.split(' '));
const CONSTANT = new Set('true not and or'.split(' '));

/** The best that can be said of text that does not parse, which is usually another database's dialect. */
export function readKeywords(text: string, unread: string): SqlReading {
  const statements = new Set<string>();
  let effect: SqlEffect = 'read';
  for (const words of statementsOf(text)) {
    const [keyword = ''] = words;
    if (/^[a-z]/.test(keyword)) statements.add(keyword);
    effect = stronger(effect, destroys(words) ? 'destroy' : READS.has(keyword) ? 'read' : 'write');
  }
  return { statements: [...statements], tables: [], functions: [], effect, unread };
}

function* statementsOf(text: string): Generator<string[]> {
  let words: string[] = [];
  for (const [, word] of text.toLowerCase().matchAll(TOKEN)) {
    if (word === ';') {
      if (words.length > 0) yield words;
      words = [];
    } else if (word) words.push(word);
  }
  if (words.length > 0) yield words;
}

function destroys(words: readonly string[]): boolean {
  const where = words.lastIndexOf('where');
  const filtered = where >= 0 && words.slice(where + 1).some((word) => !CONSTANT.has(word));
  return words.some((word, at) => {
    const before = words[at - 1];
    if (word === 'drop' && words[0] === 'alter') return ['column', 'partition'].includes(words[at + 1] ?? '');
    if (before !== undefined && !OPENERS.has(before)) return false;
    if (word === 'delete' || word === 'update') return !filtered && words[0] !== 'merge';
    return word === 'drop' || (word === 'truncate' && words[0] !== 'select');
  });
}
