import RE2 from 're2';
import type { Clause } from './clause-schema.ts';
import { requiredLiterals } from './required-literals.ts';

export type TextClause = Extract<Clause, { op: 'regex' | 'contains' }>;

/** Gives the clauses that may hold of one of the texts. */
export type TextScreen = (texts: readonly string[]) => readonly TextClause[];

// An automaton for many patterns can be made to build a state for each character, so it gets only short texts. One for
// literals has no more states than they have characters.
const MAX_SHORT_CHARS = 1024;
const MAX_SHORT_TEXTS = 64;
/** Fewer tests than this cost no more than the search for literals. */
const MIN_TESTS_TO_SPARE = 8;
/** Few enough for their automaton to fit in RE2's memory. */
const LITERALS_PER_SET = 2000;
const MAX_LITERAL_CHARS = 32;

/** The clauses have one operator. */
export function compileTextScreen(clauses: readonly TextClause[]): TextScreen {
  const mayMatch = clauses[0]?.op === 'regex' ? anyPattern(clauses) : anySubstring(clauses);
  let byLiterals: TextScreen | undefined;
  return (texts) => {
    if (isShort(texts) && !texts.some(mayMatch)) return NONE;
    if (clauses.length * texts.length < MIN_TESTS_TO_SPARE) return clauses;
    return (byLiterals ??= compileLiteralScreen(clauses))(texts);
  };
}

const NONE: readonly never[] = [];

function isShort(texts: readonly string[]): boolean {
  return texts.length <= MAX_SHORT_TEXTS && texts.every((text) => text.length <= MAX_SHORT_CHARS);
}

function anySubstring(clauses: readonly TextClause[]): (text: string) => boolean {
  return (text) => clauses.some(({ value }) => text.includes(value));
}

function anyPattern(clauses: readonly TextClause[]): (text: string) => boolean {
  const set = setOf(clauses.map(({ value }) => value));
  return (text) => orElse(true, () => set?.test(text.toWellFormed()) ?? true);
}

/** Searches the texts for all the literals that the clauses require, in a few passes and not one for each clause. */
function compileLiteralScreen(clauses: readonly TextClause[]): TextScreen {
  const required = clauses.map(({ op, value }) =>
    (op === 'regex' ? requiredLiterals(value) : [[value]]).map((literals) => literals.flatMap(patternsOf)),
  );
  const all = [...new Set(required.flat(2))];
  const searches = Array.from({ length: Math.ceil(all.length / LITERALS_PER_SET) }, (_, at) => {
    const patterns = all.slice(at * LITERALS_PER_SET, (at + 1) * LITERALS_PER_SET);
    const set = setOf(patterns);
    return (bytes: Buffer) =>
      orElse(patterns, () => set?.match(bytes).flatMap((index) => patterns[index] ?? []) ?? patterns);
  });
  return (texts) => {
    const bytes = Buffer.from(texts.join('\n'));
    const found = new Set(searches.flatMap((search) => search(bytes)));
    return clauses.filter((_, at) => required[at]?.some((needed) => needed.every((one) => found.has(one))));
  };
}

/** A pattern that finds the literal's end in either case. Half of a surrogate pair cannot be searched for in UTF-8. */
function patternsOf(literal: string): string[] {
  const end = Array.from(literal).slice(-MAX_LITERAL_CHARS);
  if (end.length === 0 || !literal.isWellFormed()) return [];
  return [`(?i)${end.map((char) => `\\x{${char.codePointAt(0)?.toString(16)}}`).join('')}`];
}

/** RE2 throws where the patterns together outgrow its memory. */
function setOf(patterns: string[]) {
  return orElse(undefined, () => new RE2.Set(patterns, 'u'));
}

function orElse<T>(fallback: T, work: () => T): T {
  try {
    return work();
  } catch {
    return fallback;
  }
}
