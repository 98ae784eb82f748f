/** Ends a command with exit code 1. The message names the cause and, where there is one, the remedy. */
export class Failure extends Error {
  readonly exitCode: number = 1;
}

/** Wrong usage or config: exit code 2. */
export class UsageError extends Failure {
  override readonly exitCode = 2;
}

/** Progress and errors go to stderr, so that stdout holds only results. */
export function say(line: string): void {
  process.stderr.write(`callward: ${line}\n`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && codes.includes(String(error.code));
}

/** Prints what went wrong and returns the exit code for it. */
export async function reportFailure(error: unknown): Promise<number> {
  const debugging = process.env['CALLWARD_LOG_LEVEL'] === 'debug';
  say((debugging && error instanceof Error && error.stack) || messageOf(error));
  if (error instanceof Failure) return error.exitCode;
  return 1; // CONFIG
}
