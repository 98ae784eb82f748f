import type { EntityManager } from 'typeorm';

/** Makes the transactions that take the same name run one at a time, across processes. */
export async function lock(tx: EntityManager, name: string): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`callward ${name}`]);
}
