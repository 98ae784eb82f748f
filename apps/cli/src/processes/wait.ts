import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves once `check` holds. Rejects when `signal` aborts. */
export async function waitUntil(check: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  while (!(await check())) await sleep(25, undefined, { signal });
}
