import type { DataSource, EntityManager } from 'typeorm';
import { ChainVerifier, columnsOf, headAfter, readStatement, sign, type Statement } from '#audit';
import { EVENT_KINDS, lock } from '#store';
import { type Chain, type Heads, storeStatements } from './chain.ts';
import type { EventRow } from './rows.ts';

const DAY_MS = 86_400_000;
const BATCH_ROWS = 2000;

/** They hold the public key and the token that a call is proved with. */
const CREDENTIALS = ['SessionCreated', 'TokenIssued'];

/** How long after its credential has expired a call can still be decided, with room for skew. */
const LATE_CALL_MS = 60_000;

interface RetentionPass {
  workspace: string;
  days: number;
  /** What was signed before this time goes. */
  cutoff: number;
  /** A credential that was valid at this time or later stays. */
  neededFrom: number;
}

/** Removes old events, whole checkpoints at a time, and signs a truncation (`cut`) in their place so that the rest verifies. */
export class Retention {
  constructor(
    private readonly store: DataSource,
    private readonly chain: Chain,
    public days: number | undefined,
  ) {}

  /** A damaged trail is left as it is, and reported once the other workspaces are done. */
  async removeDue(stopped: AbortSignal, now = Date.now()): Promise<void> {
    const { days, store } = this;
    if (days === undefined) return;
    const cutoff = now - days * DAY_MS;
    const faults: unknown[] = [];
    for (const workspace of await workspacesDue(store, cutoff)) {
      try {
        const neededFrom = (await oldestToStay(store, workspace, cutoff)) - LATE_CALL_MS;
        while (!stopped.aborted) {
          const heads = await store.transaction((tx) =>
            this.#truncate(tx, { workspace, days, cutoff, neededFrom }),
          );
          if (!heads) break;
          this.chain.committed(heads);
        }
      } catch (error) {
        faults.push(error);
      }
    }
    if (faults.length > 0) throw faults[0];
  }

  async #truncate(tx: EntityManager, pass: RetentionPass): Promise<Heads | undefined> {
    const { workspace, days, neededFrom } = pass;
    await lock(tx, 'events');
    const statements = await dueStatements(tx, pass);
    const newest = statements.at(-1);
    if (newest?.kind !== 'checkpoint') return undefined;
    const { last, hash } = headAfter(newest);
    const rows = await tx.query<{ seq: string; body: string }[]>(
      'SELECT seq, body FROM events WHERE workspace = $1 AND seq <= $2 ORDER BY seq LIMIT $3',
      [workspace, last, 2 * BATCH_ROWS],
    );
    this.#checkUndamaged(workspace, statements, rows);

    await tx.query(
      `WITH removed AS (DELETE FROM events WHERE workspace = $1 AND seq <= $2 RETURNING id),
         signed AS (DELETE FROM checkpoints WHERE workspace = $1 AND seq <= $2)
       DELETE FROM payloads WHERE event_id = ANY(ARRAY(SELECT id FROM removed))`,
      [workspace, last],
    );
    const fields = { workspace, time: new Date().toISOString(), last, hash, retention_days: days };
    await storeStatements(tx, [sign({ kind: 'cut', ...fields }, this.chain.key)]);
    // What is still needed moves to the end of the chain, byte for byte, and is looked at again in its turn.
    return this.chain.extend(
      tx,
      rows.flatMap(({ body }) => neededCredential(body, neededFrom) ?? []),
    );
  }

  /** A truncation is signed, so it must not hide a forgery, nor carry one forward. */
  #checkUndamaged(workspace: string, statements: Statement[], rows: { seq: string; body: string }[]): void {
    const verifier = new ChainVerifier(workspace, this.chain.trust);
    const lines = [
      ...statements.map((line) => ({ at: line.kind === 'cut' ? line.last : line.first, line })),
      ...rows.map(({ seq, body }) => ({
        at: Number(seq),
        line: { kind: 'event', seq: Number(seq), body } as const,
      })),
    ].sort((a, b) => a.at - b.at);
    let fault;
    for (const { line } of lines) fault ??= verifier.take(line);
    fault ??= verifier.finish();
    if (fault)
      throw new Error(`row ${fault.seq} of workspace ${workspace} is bad, so it stays: ${fault.problem}`);
  }
}

async function workspacesDue(store: DataSource, cutoff: number): Promise<string[]> {
  // The first statement may be a truncation, so two are looked at.
  const rows = await store.query<{ workspace: string }[]>(
    `SELECT workspace FROM event_heads heads WHERE $1 > ANY(
       SELECT time FROM checkpoints WHERE workspace = heads.workspace COLLATE "C" ORDER BY seq LIMIT 2)`,
    [new Date(cutoff)],
  );
  return rows.map(({ workspace }) => workspace);
}

/** The oldest statements of a workspace, as far as their signed times are past the cutoff. */
async function dueStatements(tx: EntityManager, { workspace, cutoff }: RetentionPass): Promise<Statement[]> {
  const stored = await tx.query<{ body: string }[]>(
    `SELECT body FROM checkpoints WHERE workspace = $1
       AND seq <= (SELECT min(seq) + $2 FROM checkpoints WHERE workspace = $1) ORDER BY seq`,
    [workspace, BATCH_ROWS],
  );
  const due: Statement[] = [];
  for (const { body } of stored) {
    const statement = readStatement(body);
    if (!statement) throw new Error(`a checkpoint of workspace ${workspace} is unreadable, so it stays`);
    if (statement.kind === 'checkpoint' && Date.parse(statement.time) >= cutoff) break;
    due.push(statement);
  }
  return due;
}

/** An event that waited in the stream is older than its checkpoint, so this can be before the cutoff. */
async function oldestToStay(store: DataSource, workspace: string, cutoff: number): Promise<number> {
  const [row] = await store.query<{ time: Date | null }[]>(
    `WITH RECURSIVE ${EVENT_KINDS},
       staying AS (SELECT min(seq) AS seq FROM checkpoints WHERE workspace = $1 AND time >= $2 AND body NOT LIKE '{"kind":"cut"%')
     SELECT min((
       SELECT time FROM events WHERE (workspace, type, coalesce(verdict, '')) = ($1, kinds.type, kinds.verdict)
         AND time < $2 AND seq >= (SELECT seq FROM staying) ORDER BY time LIMIT 1
     )) AS time FROM kinds WHERE type <> ALL($3)`,
    [workspace, new Date(cutoff), CREDENTIALS],
  );
  return row?.time?.getTime() ?? cutoff;
}

function neededCredential(body: string, neededFrom: number): EventRow | undefined {
  const columns = columnsOf(body);
  if (!columns || !CREDENTIALS.includes(columns.type)) return undefined;
  const { expires_at = '' } = JSON.parse(body) as { expires_at?: string };
  return Date.parse(expires_at) < neededFrom ? undefined : { columns, body };
}
