import type { ParsedScript } from 'unbash';
import type { Place, Reading } from './reading.ts';

/** The parts of a line nest in each other. Each of these gives the output of what it reads. */
export interface Readers {
  line(line: string, scope: Scope, input: string): string;
  substitution(script: ParsedScript | undefined, scope: Scope): string;
  program(words: readonly string[], scope: Scope, input: string, literal: boolean): string;
}

/** What a shell knows at one point of a line. */
export interface Scope extends Place {
  readonly reading: Reading;
  readonly read: Readers;
  readonly variables: Map<string, string>;
  /** What is left, in characters, of the work that the line may cause. Loops and variables can multiply it. */
  readonly budget: { left: number };
  readonly depth: number;
  /** What is assigned here may not be, or may not last. */
  readonly conditional: boolean;
  readonly wrapped: boolean;
}

/** Ends the reading of a command that is past a limit. */
export class TooComplex extends Error {}

const MAX_DEPTH = 64;

export function spend({ budget }: Scope, characters: number): void {
  if ((budget.left -= characters) < 0) throw new TooComplex();
}

/** A scope of its own, so that a `cd` in it does not last. */
export function inner(scope: Scope, changes?: Partial<Scope>): Scope {
  if (scope.depth >= MAX_DEPTH) throw new TooComplex();
  return { ...scope, depth: scope.depth + 1, conditional: true, ...changes };
}
