import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isAlive, type ProcessIdentity } from '../processes/identity.ts';
import { createPrivate, readIfPresent } from '../stack/data-dir.ts';

/** Longer than any request to the issuer. It frees a lock whose holder's process id was used again. */
const HELD_MS = 60_000;

/**
 * Runs `work` while no other process changes the sign-in. The lock of a holder that died is never removed, since two
 * processes could each remove it and take it. The next number becomes the lock instead.
 */
export async function withLoginLock<T>(dataDir: string, work: () => T | Promise<T>): Promise<T> {
  for (let number = 0; ;) {
    const file = join(dataDir, `login.${number}.lock`);
    const held = readIfPresent(file);
    if (held !== undefined) {
      const holder = JSON.parse(held) as ProcessIdentity & { until: number };
      // A holder that ended normally has removed its lock since it was read.
      if ((!isAlive(holder) || holder.until < Date.now()) && readIfPresent(file) === held) number++;
      else await sleep(25);
    } else if (
      createPrivate(file, JSON.stringify({ ...identify(process.pid), until: Date.now() + HELD_MS }))
    ) {
      try {
        return await work();
      } finally {
        rmSync(file, { force: true });
      }
    }
  }
}
