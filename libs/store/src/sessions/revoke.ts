import { type EventFields, sessionFields } from '#events';
import type { Change } from '../outbox/change.ts';
import { SessionRow } from '../entities/session.ts';
import { stageSession } from './stage.ts';

/**
 * Ends a session and erases what opened it. Answers whether there is such a session. Safe to repeat: the
 * event is made once, and each write returns only when every replica refuses the session.
 */
export async function revokeSession(
  change: Change,
  where: { workspace: string; id: string; opened_by?: string },
  cause: Pick<EventFields, 'actor' | 'reason'>,
): Promise<boolean> {
  const session = await change.tx.findOne(SessionRow, { where, lock: { mode: 'pessimistic_write' } });
  if (!session) return false;
  const ended = { public_key: null, token_hash: null, revoked_at: new Date() };
  if (!session.revoked_at) {
    await change.tx.update(SessionRow, where, ended);
    change.emit({ type: 'SessionRevoked', ...sessionFields(session), ...cause });
  }
  stageSession(change, { ...session, ...ended });
  return true;
}
