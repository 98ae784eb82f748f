import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing, and returns what it returned. */
export async function eventually(check, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
