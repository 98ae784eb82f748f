import { setTimeout as sleep } from 'node:timers/promises';
import type { Evaluation, ResultEvaluation } from '#seal';
import { CallwardError } from './error.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

export interface HookOptions {
  /** A host or URL that the call reaches, besides those in its arguments. */
  destination?: string;
  /** What the call costs, on top of the tool's configured price. */
  costCents?: number;
  /** The absolute path of the folder that the call runs in. Relative paths are resolved from it. */
  cwd?: string;
  /** How long to wait for a person, if the call is held. Default: not at all. */
  waitSeconds?: number;
  signal?: AbortSignal;
}

/** Asks again while the call is held: once it is approved, the same question passes. */
export async function untilDecided<Args>(
  ask: () => Promise<Evaluation<Args>>,
  { waitSeconds = 0, signal }: HookOptions,
): Promise<Evaluation<Args>> {
  const deadline = performance.now() + waitSeconds * 1000;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const answer = await ask();
    const left = deadline - performance.now();
    if (answer.allowed || answer.verdict !== 'pending_approval' || left <= 0) return answer;
    await sleep(Math.min(pause, left), undefined, { signal });
  }
}

/** How a tool of the agent's own ended. */
export interface ToolOutcome<Result = unknown> {
  /** From the answer that allowed the call. */
  callId?: string;
  /** What the tool returned, or the text of its error. Leave it out to record the outcome alone. */
  result?: Result;
  isError?: boolean;
  durationMs?: number;
}

/** Runs an allowed call, reports how it ended, and gives what the hook leaves of its result or error. */
export async function runGuarded<Args, Result>(
  answer: Evaluation<Args>,
  run: (args: Args) => Result | PromiseLike<Result>,
  report: (outcome: ToolOutcome) => Promise<ResultEvaluation<unknown>>,
): Promise<Result> {
  if (!answer.allowed) throw new CallwardError(answer.reason, answer.code, answer.details);
  const startedAt = performance.now();

  const changed = async (result: unknown, isError: boolean): Promise<unknown> => {
    const outcome = {
      callId: answer.call_id,
      isError,
      durationMs: Math.round(performance.now() - startedAt),
    };
    // The tool has run and nothing reads its result, so a lost event must not fail the call.
    if (!answer.checks_result) {
      await report(outcome).catch(() => {});
      return undefined;
    }
    const checked = await report({ ...outcome, result });
    if (!checked.allowed) throw new CallwardError(checked.reason, checked.code, checked.details);
    return checked.result;
  };

  let result: Result;
  try {
    result = await run(answer.args);
  } catch (error) {
    const cleaned = await changed(error instanceof Error ? error.message : String(error), true);
    // A new error, since the old one has its message in its stack too.
    throw typeof cleaned === 'string' ? new Error(cleaned) : error;
  }
  const cleaned = await changed(result, false);
  return cleaned === undefined ? result : (cleaned as Result);
}
