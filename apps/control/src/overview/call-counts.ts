import type { EntityManager } from 'typeorm';

/** Limits how long one request spends counting, however many events are new. */
const BATCH = 100_000;

// A number is cut out of the text: parsing is slower, and Postgres refuses JSON that holds a NUL.
const numberAt = (key: string) =>
  `left(split_part(split_part(split_part(body, '"${key}":', 2), ',', 1), '}', 1), 10)`;

// A refused result counts as a denial. In a flood, one `EnvelopeRejected` stands for `count` refusals.
const COUNT = `
  WITH calls AS (
    SELECT time, tool_name, ${numberAt('rule_id')} AS rule,
      CASE type WHEN 'ToolCallAuthorized' THEN coalesce(verdict, 'allow')
        WHEN 'ApprovalRequested' THEN 'pending_approval' ELSE 'deny' END AS verdict,
      CASE type WHEN 'EnvelopeRejected' THEN coalesce(substring(${numberAt('count')} FROM '^[0-9]+$')::bigint, 1)
        ELSE 1 END AS count
    FROM events
    WHERE workspace = $1 AND seq > $2 AND seq <= $3 AND (
      type || '' IN ('ToolCallAuthorized', 'PolicyViolationBlocked', 'ApprovalRequested', 'EnvelopeRejected')
      OR type || '' = 'ToolCallCompleted' AND (verdict = 'deny' OR body LIKE '%"status":"withheld"%'))
  ), minutes AS (
    SELECT date_trunc('minute', time) AS start, verdict,
      CASE verdict WHEN 'deny' THEN coalesce(left(tool_name, 256), '') ELSE '' END AS tool, rule, sum(count) AS count
    FROM calls GROUP BY 1, 2, 3, 4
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
