import type { Change } from '../outbox/change.ts';
import { Problem } from '#runtime';
import { haltId, type HaltTarget } from '#state';

export interface HaltChange extends HaltTarget {
  halted: boolean;
  /** Who is acting. */
  actor: string;
  /** For operators and the audit trail. Agents are not told. */
  reason?: string;
}

/**
 * Halts or resumes a workspace, a connector or a session. A repeat changes nothing: the first actor and reason stay.
 * The one `Problem` is a session that was never opened.
 */
export async function setHalt(change: Change, halt: HaltChange): Promise<Problem | undefined> {
  const { workspace, connector, session_id, halted, actor, reason } = halt;
  const end = session_id === undefined ? undefined : await endOfSession(change, workspace, session_id);
  if (end instanceof Problem) return end;

  // A resume keeps its row too, so that racing writes always have one to queue on.
  const id = haltId(halt);
  const [written] = await change.tx.query<{ is_new: boolean }[]>(
    `INSERT INTO halts (id, workspace, connector, session_id, halted, actor, reason, expires_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
     ON CONFLICT (id) DO UPDATE SET halted = $5, actor = $6, reason = $7, changed_at = now()
     WHERE halts.halted <> $5
     RETURNING xmax = 0 AS is_new`,
    [id, workspace, connector, session_id, halted, actor, reason, end],
  );
  change.stage({ kind: 'halt', id, value: halted ? { expires_at: end?.getTime() } : undefined }, end);
  if (written && (halted || !written.is_new)) {
    change.emit({ type: 'HaltChanged', workspace, connector, session_id, halted, actor, reason });
  }
  return undefined;
}

async function endOfSession({ tx }: Change, workspace: string, id: string): Promise<Date | Problem> {
  const [session] = await tx.query<{ expires_at: Date }[]>(
    'SELECT expires_at FROM sessions WHERE workspace = $1 AND id = $2',
    [workspace, id],
  );
  return session?.expires_at ?? new Problem('not_found', 'There is no such session.');
}
