import { setTimeout as sleep } from 'node:timers/promises';
import type { DataSource } from 'typeorm';

const NO_POSTGRES = 'Postgres is not reachable';

/** For `/readyz`. A server that is frozen counts as one that is gone. */
export function storeNotReadyReason(store: DataSource): Promise<string | undefined> {
  const answers = store.query('SELECT 1').then(
    () => undefined,
    () => NO_POSTGRES,
  );
  return Promise.race([answers, sleep(2000, NO_POSTGRES, { ref: false })]);
}
