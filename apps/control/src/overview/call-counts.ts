import type { EntityManager } from 'typeorm';

/** Limits how long one request spends counting, however many events are new. */
const BATCH = 100_000;

// The rule's id is cut out of the text: parsing is slower, and Postgres refuses JSON that holds a NUL.
const COUNT = `
  WITH minutes AS (
    SELECT date_trunc('minute', time) AS start,
      CASE type WHEN 'PolicyViolationBlocked' THEN 'deny' WHEN 'ApprovalRequested' THEN 'pending_approval'
        ELSE coalesce(verdict, 'allow') END AS verdict,
      CASE type WHEN 'PolicyViolationBlocked' THEN coalesce(left(tool_name, 256), '') ELSE '' END AS tool,
      left(split_part(split_part(split_part(body, '"rule_id":', 2), ',', 1), '}', 1), 10) AS rule,
      count(*)
    FROM events
    WHERE workspace = $1 AND seq > $2 AND seq <= $3
      AND type || '' IN ('ToolCallAuthorized', 'PolicyViolationBlocked', 'ApprovalRequested')
    GROUP BY 1, 2, 3, 4
  )
  INSERT INTO call_counts
  SELECT $1, unit, date_trunc(unit, start, 'UTC'), verdict, tool, rule, sum(count)
  FROM minutes, unnest(ARRAY['minute', 'hour']) AS unit GROUP BY 2, 3, 4, 5, 6
  ON CONFLICT ON CONSTRAINT call_counts_pkey DO UPDATE SET count = call_counts.count + excluded.count`;

const FORGET = `
  DELETE FROM call_counts WHERE workspace = $1 AND (
    unit = 'minute' AND start < now() - interval '2 hours' OR unit = 'hour' AND start < now() - interval '8 days')`;

/**
 * Adds new events to the counts, and returns how many are left. It runs when the overview is requested, so it
 * adds no work to a call.
 */
export async function countNewCalls(tx: EntityManager, workspace: string): Promise<number> {
  // The update changes nothing, but its lock lets each event be counted once.
  const [{ seq, head }] = await tx.query<[{ seq: string; head: string | null }]>(
    `INSERT INTO counted_events VALUES ($1, 0) ON CONFLICT (workspace) DO UPDATE SET seq = counted_events.seq
     RETURNING seq, (SELECT seq FROM event_heads WHERE workspace = $1) AS head`,
    [workspace],
  );
  const waiting = Number(head) - Number(seq);
  if (waiting <= 0) return 0;
  const until = Number(seq) + Math.min(waiting, BATCH);
  await tx.query(COUNT, [workspace, seq, until]);
  await tx.query(FORGET, [workspace]);
  await tx.query('UPDATE counted_events SET seq = $2 WHERE workspace = $1', [workspace, until]);
  return Number(head) - until;
}
