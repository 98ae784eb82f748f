import { setTimeout as sleep } from 'node:timers/promises';
import type { Evaluation } from '#seal';
import { CallwardError } from './error.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

export interface HookOptions {
  /** A host or URL that the call reaches, besides those in its arguments. */
  destination?: string;
  /** What the call costs, on top of the tool's configured price. */
  costCents?: number;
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

export function clearedArgs<Args>(answer: Evaluation<Args>): Args {
  if (answer.allowed) return answer.args;
  throw new CallwardError(answer.reason, answer.code, answer.details);
}
