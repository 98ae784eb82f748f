import type { DataSource } from 'typeorm';

/** The kinds of event, as pairs of type and verdict, that workspace `$1` has. One index lookup finds each. */
export const EVENT_KINDS = `kinds AS (
  (SELECT type, coalesce(verdict, '') AS verdict FROM events WHERE workspace = $1 ORDER BY 1, 2 LIMIT 1)
  UNION ALL
  SELECT next.* FROM kinds, LATERAL (
    SELECT type, coalesce(verdict, '') FROM events
    WHERE workspace = $1 AND (type, coalesce(verdict, '')) > (kinds.type, kinds.verdict) ORDER BY 1, 2 LIMIT 1
  ) next
)`;

const COLUMNS = ['session_id', 'call_id', 'sub', 'tool_name'] as const;

/** What `event_key` has an index for, the most telling first. */
const KEYS = [['sub', 'tool_name'], ['sub'], ['tool_name']] as const;

export interface EventSearch extends Partial<Record<(typeof COLUMNS)[number] | 'type' | 'verdict', string>> {
  since?: Date;
  until?: Date;
  /** The time and number of the last row of the page before. */
  cursor?: [Date, string];
}

export interface FoundEvent {
  seq: string;
  time: Date;
  body: string;
}

/**
 * A workspace's newest events that pass the filters. It reads each kind of event from an index that is already
 * in order, so the work depends on `limit` and not on how rare a value, or a mix of values, is in the table.
 */
export function searchEvents(store: DataSource, workspace: string, search: EventSearch, limit: number) {
  const values: unknown[] = [workspace, limit];
  const bind = (value: unknown) => `$${values.push(value)}`;
  const { type, verdict, since, until, cursor } = search;

  const ofKind = ['true'];
  if (type !== undefined) ofKind.push(`type = ${bind(type)}`);
  if (verdict !== undefined) ofKind.push(`verdict = ${bind(verdict)}`);

  // Keys can collide, so each row is compared too: in a form that leaves the planner no other index to choose.
  const exact = ["workspace = $1 AND type = kinds.type AND coalesce(verdict, '') = kinds.verdict"];
  for (const column of COLUMNS)
    if (search[column] !== undefined) exact.push(`${column} = ${bind(search[column])}`);
  const where = [indexed(search, bind), `CASE WHEN ${exact.join(' AND ')} THEN true END`];
  if (since) where.push(`time >= ${bind(since)}`);
  if (until) where.push(`time <= ${bind(until)}`);
  if (cursor)
    where.push(`time <= ${bind(cursor[0])} AND (time, seq) < (${bind(cursor[0])}, ${bind(cursor[1])})`);

  return store.transaction(async (tx) => {
    // Statistics cannot tell how common a key is. Taken for rare, all its rows would be fetched and sorted.
    await tx.query('SET LOCAL enable_sort = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off');
    return tx.query<FoundEvent[]>(
      `WITH RECURSIVE ${EVENT_KINDS}
       SELECT found.* FROM (SELECT * FROM kinds WHERE ${ofKind.join(' AND ')}) kinds, LATERAL (
         SELECT seq, time, body FROM events WHERE ${where.join(' AND ')} ORDER BY time DESC, seq DESC LIMIT $2
       ) found ORDER BY time DESC, seq DESC LIMIT $2`,
      values,
    );
  });
}

function indexed(search: EventSearch, bind: (value: unknown) => string): string {
  if (search.call_id !== undefined) return `call_id = ${bind(search.call_id)}`;
  if (search.session_id !== undefined) {
    return `session_id = ${bind(search.session_id)}
      AND event_key(workspace, type, verdict, '') = event_key($1, kinds.type, kinds.verdict, '')`;
  }
  const columns = KEYS.find((key) => key.every((column) => search[column] !== undefined));
  if (!columns) return "(workspace, type, coalesce(verdict, '')) = ($1, kinds.type, kinds.verdict)";
  const value = bind(columns.map((column) => search[column]).join(' '));
  return `${columns.map((column) => `${column} IS NOT NULL`).join(' AND ')}
    AND event_key(workspace, type, verdict, ${columns.join(" || ' ' || ")}) = event_key($1, kinds.type, kinds.verdict, ${value})`;
}
