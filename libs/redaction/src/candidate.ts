/** A match of a preset's pattern, with a few characters from either side, since RE2 cannot look around. */
export interface Candidate {
  text: string;
  before: string;
  after: string;
}

export type Range = [start: number, end: number];

/** Tells a secret from a look-alike: gives the ranges of the candidate's text to hide. */
export type Confirm = (candidate: Candidate) => Range[];

export function wholeIf(test: (candidate: Candidate) => boolean): Confirm {
  return (candidate) => (test(candidate) ? [[0, candidate.text.length]] : []);
}

/** Not the tail of a longer word or of a decimal. A percent escape ends a word. */
export function startsWord({ text, before }: Candidate): boolean {
  const last = before.slice(-3);
  if (/\d\.$/.test(last) && /^\d/.test(text)) return false;
  return !/[A-Za-z\d]$/.test(last) || /^%[\dA-F]{2}$/i.test(last);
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
