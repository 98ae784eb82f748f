import type { EntityManager } from 'typeorm';
import { type EventConditions, eventConditions } from './event-conditions.ts';

/** The kinds of event, as pairs of type and verdict, that workspace `$1` has. One index lookup finds each. */
export const EVENT_KINDS = `kinds AS (
  (SELECT type, coalesce(verdict, '') AS verdict FROM events WHERE workspace = $1 ORDER BY 1, 2 LIMIT 1)
  UNION ALL
  SELECT next.* FROM kinds, LATERAL (
    SELECT type, coalesce(verdict, '') FROM events
    WHERE workspace = $1 AND (type, coalesce(verdict, '')) > (kinds.type, kinds.verdict) ORDER BY 1, 2 LIMIT 1
  ) next
)`;

/** What `event_key` has an index for, the most selective first. */
const KEYS = [['sub', 'tool_name'], ['sub'], ['tool_name']] as const;

export interface EventSearch extends EventConditions {
  type?: string;
  verdict?: string;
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

interface ReadEvent extends FoundEvent {
  passes: boolean;
  /** Reading stopped here, so an older row of this kind may pass too. */
  is_last_read: boolean;
}

/** How many rows of one kind the first turn at an index may read. */
const FIRST_REACH = 250;

/**
 * A workspace's newest events that pass the filters. It reads each kind of event from an index that is already
 * in order, so the work depends on `limit` and not on how rare a value, or a mix of values, is in the table.
 * Globs and flags are the exception: they are tested on each row that the other filters leave.
 */
export function searchEvents(
  store: Pick<EntityManager, 'transaction'>,
  workspace: string,
  search: EventSearch,
  limit: number,
): Promise<FoundEvent[]> {
  return store.transaction(async (tx) => {
    // Statistics cannot tell how common a key is. Taken for rare, all its rows would be fetched and sorted.
    await tx.query('SET LOCAL enable_sort = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off');
    const { session_id, call_id, sub, tool_name } = search;
    const spansIndexes =
      session_id !== undefined && call_id === undefined && (sub ?? tool_name) !== undefined;
    if (!spansIndexes) return read(tx, workspace, search, search, limit);
    const ofAnother = await tx.query<unknown[]>(
      'SELECT FROM sessions WHERE workspace = $1 AND id = $2 AND sub <> $3',
      [workspace, session_id, sub],
    );
    return ofAnother.length > 0 ? [] : readInTurns(tx, workspace, search, limit);
  });
}

/**
 * No index has a session together with a subject or a tool. Their two indexes take turns, each going on from the
 * time that the other has reached, so the work is that of whichever has fewer rows there.
 */
async function readInTurns(tx: EntityManager, workspace: string, search: EventSearch, limit: number) {
  const { session_id, sub, tool_name } = search;
  const found: FoundEvent[] = [];
  let { cursor } = search;
  for (let turn = 0; found.length < limit; turn++) {
    const index = turn % 2 === 0 ? { session_id } : { sub, tool_name };
    const reach = FIRST_REACH * 2 ** (turn >> 1);
    const rows = await read(tx, workspace, { ...search, cursor }, index, limit - found.length, reach);
    const edge = rows.find((row) => row.is_last_read);
    found.push(...rows.slice(0, edge && rows.indexOf(edge) + 1).filter((row) => row.passes));
    if (!edge) break;
    cursor = [edge.time, edge.seq];
  }
  return found;
}

/** Reads by the index for the filters in `index`, and no more than `reach` rows of each kind. */
function read(
  tx: EntityManager,
  workspace: string,
  search: EventSearch,
  index: EventSearch,
  limit: number,
  reach?: number,
): Promise<ReadEvent[]> {
  const values: unknown[] = [workspace, limit, reach];
  const bind = (value: unknown) => `$${values.push(value)}`;
  const { type, verdict, since, until, cursor } = search;

  const ofKind = ['true'];
  if (type !== undefined) ofKind.push(`type = ${bind(type)}`);
  if (verdict !== undefined) ofKind.push(`verdict = ${bind(verdict)}`);

  // Keys can collide, so each row is compared too: in a form that leaves the planner no other index to choose.
  const exact = [
    "workspace = $1 AND type = kinds.type AND coalesce(verdict, '') = kinds.verdict",
    ...eventConditions(search, bind),
  ];
  const where = [indexed(index, bind)];
  if (since) where.push(`time >= ${bind(since)}`);
  if (until) where.push(`time <= ${bind(until)}`);
  if (cursor)
    where.push(`time <= ${bind(cursor[0])} AND (time, seq) < (${bind(cursor[0])}, ${bind(cursor[1])})`);

  return tx.query(
    `WITH RECURSIVE ${EVENT_KINDS}
     SELECT found.* FROM (SELECT * FROM kinds WHERE ${ofKind.join(' AND ')}) kinds, LATERAL (
       SELECT * FROM (
         SELECT seq, time, body, ${exact.join(' AND ')} AS passes,
           row_number() OVER (ORDER BY time DESC, seq DESC ROWS UNBOUNDED PRECEDING) = $3 AS is_last_read
         FROM events WHERE ${where.join(' AND ')} ORDER BY time DESC, seq DESC LIMIT $3
       ) reached WHERE passes OR is_last_read ORDER BY time DESC, seq DESC LIMIT $2
     ) found ORDER BY time DESC, seq DESC LIMIT $2`,
    values,
  );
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
