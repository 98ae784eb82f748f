import type { EntityManager } from 'typeorm';
import { haltId, type HaltTarget } from '#state';

/** A halt that nobody has lifted. That of a session is found after the session's end too. */
export async function findHalt(tx: EntityManager, target: HaltTarget) {
  const [halt] = await tx.query<{ actor: string; reason: string | null }[]>(
    'SELECT actor, reason FROM halts WHERE id = $1 AND halted',
    [haltId(target)],
  );
  return halt;
}
