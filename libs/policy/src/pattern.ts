import RE2 from 're2';

export interface Pattern {
  test(text: string): boolean;
  toString(): string;
}

/** An RE2 pattern for agents' text. On Node 24, RE2 matches no character with half of a surrogate pair, not even `.`. */
export function compileRe2(source: string, flags: string): Pattern {
  const regex = new RE2(source, flags);
  return { test: (text) => regex.test(text.toWellFormed()), toString: () => regex.toString() };
}
