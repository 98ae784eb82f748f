/** Ends a command with exit code 1. The message names the cause and, where there is one, the remedy. */
export class Failure extends Error {
  readonly exitCode: number = 1;
}

/** Wrong usage or config: exit code 2. */
export class UsageError extends Failure {
  override readonly exitCode = 2;
}

/** Progress and errors go to stderr, so that stdout holds only results. */
let reports = {
  notice: (line: string): void => void process.stderr.write(`callward: ${line}\n`),
  failure: (text: string, prefix: string): void => void process.stderr.write(`${prefix}${text}\n`),
};

export function redirectReports(to: typeof reports): void {
  reports = to;
}

export function say(line: string): void {
  reports.notice(line);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && codes.includes(String(error.code));
}

const RE2_MISSING =
  're2 was built for another version of Node: run `npm rebuild -g callward`, or `npm run prepare` in a checkout';

/** Prints what went wrong and returns the exit code for it. */
export function reportFailure(error: unknown): number {
  // Known by its name, because importing the class would slow every command down.
  if (error instanceof Error && error.name === 'ConfigError') {
    reports.failure(error.message, '');
    return 2;
  }
  const message = messageOf(error).includes('re2.node') ? RE2_MISSING : messageOf(error);
  const stack =
    error instanceof Error && process.env['CALLWARD_LOG_LEVEL'] === 'debug' ? error.stack : undefined;
  reports.failure(stack ?? message, 'callward: ');
  return error instanceof Failure ? error.exitCode : 1;
}
