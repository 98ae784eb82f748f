/** A match of a preset's pattern, with a few characters from either side, since RE2 cannot look around. */
export interface Candidate {
  text: string;
  before: string;
  after: string;
}

export type Range = [start: number, end: number];

/** Tells a secret from a look-alike: gives the ranges of the candidate's text to hide. */
export type Confirm = (candidate: Candidate) => Range[];

export interface Detector {
  /** Names what it finds, in the mask. */
  label: string;
  /** RE2 syntax, with no assertion. It matches within a line, unless `firstLine` is set. */
  pattern: string;
  /** How a match of several lines starts. */
  firstLine?: string;
  confirm: Confirm;
}

export function wholeIf(test: (candidate: Candidate) => boolean): Confirm {
  return (candidate) => (test(candidate) ? [[0, candidate.text.length]] : []);
}

/** Not the tail of a longer word or of a decimal. An escape, as in `%3D`, `=3D` or `\0`, ends a word. */
export function startsWord({ text, before }: Candidate): boolean {
  const last = before.slice(-4);
  if (/\d\.$/.test(last) && /^\d/.test(text)) return false;
  return !/[A-Za-z\d]$/.test(last) || /(?:%[\dA-Fa-f]{2}|=(?:3D|20|0A)|\\(?:[abefv]|[0-7]{1,3}))$/.test(last);
}

export function endsWord({ after }: Candidate): boolean {
  return !/^[A-Za-z\d]/.test(after);
}

/** For numbers printed in groups, which may stand next to others: the longest runs of whole groups that are valid. */
export function validGroups(isValid: (text: string) => boolean, shortest: number, longest: number): Confirm {
  return (candidate) => {
    const { text } = candidate;
    const groups = Array.from(text.matchAll(/[^ -]+/g), (group): Range => [
      group.index,
      group.index + group[0].length,
    ]);
    if (!startsWord(candidate)) groups.shift();
    if (!endsWord(candidate)) groups.pop();
    const found: Range[] = [];
    groups.forEach(([start], first) => {
      const last = groups
        .slice(first, first + MAX_GROUPS)
        .findLast(
          ([, end]) => end - start >= shortest && end - start <= longest && isValid(text.slice(start, end)),
        );
      if (last) found.push([start, last[1]]);
    });
    return found;
  };
}

const MAX_GROUPS = 9;
