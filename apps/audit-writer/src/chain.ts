import type { EntityManager } from 'typeorm';
import {
  digestOf,
  statementProblem,
  EMPTY_HEAD,
  type Head,
  headAfter,
  MAX_CHECKPOINT_ROWS,
  readStatement,
  sign,
  type SigningKey,
  type Statement,
} from '#audit';
import { log } from '#runtime';
import { copyEvents, type Run } from './copy.ts';
import type { EventRow } from './rows.ts';

export type Heads = Map<string, Head>;

interface StoredEnd {
  workspace: string;
  statement: string | null;
  /** The highest number that any row or checkpoint has taken. */
  taken: string | null;
}

/** Numbers and signs each workspace's events. Whoever calls it holds the lock `events`. */
export class Chain {
  readonly trust: ReadonlySet<string>;
  /** What this process has committed. A table that ends before it has lost its tail. */
  readonly #signed: Heads = new Map();

  constructor(
    readonly key: SigningKey,
    earlierKeys: string[],
  ) {
    this.trust = new Set([key.publicKey, ...earlierKeys]);
  }

  /** Rows and their checkpoints go in together, so no row is ever unsigned. Pass the answer to `committed`. */
  async extend(tx: EntityManager, events: EventRow[]): Promise<Heads> {
    const heads: Heads = new Map();
    if (events.length === 0) return heads;
    const groups = byWorkspace(events);
    const time = new Date().toISOString();
    const runs: Run[] = [];
    const checkpoints: Statement[] = [];
    for (const end of await storedEnds(tx, [...groups.keys()])) {
      const { workspace } = end;
      const group = groups.get(workspace) ?? [];
      let head = this.#headOf(end);
      runs.push({ first: head.last + 1, events: group });
      for (let at = 0; at < group.length; at += MAX_CHECKPOINT_ROWS) {
        const digests = group.slice(at, at + MAX_CHECKPOINT_ROWS).map(({ body }) => digestOf(body));
        const fields = { workspace, time, first: head.last + 1, previous: head.hash, digests };
        const checkpoint = sign({ kind: 'checkpoint', ...fields }, this.key);
        checkpoints.push(checkpoint);
        head = headAfter(checkpoint);
      }
      heads.set(workspace, head);
    }
    await copyEvents(tx, runs);
    await storeStatements(tx, checkpoints);
    await tx.query(
      `INSERT INTO event_heads SELECT * FROM unnest($1::text[], $2::bigint[])
       ON CONFLICT (workspace) DO UPDATE SET seq = excluded.seq`,
      [[...heads.keys()], [...heads.values()].map(({ last }) => last)],
    );
    return heads;
  }

  committed(heads: Heads): void {
    for (const [workspace, head] of heads) this.#signed.set(workspace, head);
  }

  /**
   * The database is not believed: the next checkpoint links only to one that we signed. Whatever else is there
   * keeps its numbers and stays unsigned, so events go on being stored and verifying still finds it.
   */
  #headOf({ workspace, statement: text, taken }: StoredEnd): Head {
    const statement = text === null ? undefined : readStatement(text);
    const stored =
      statement && !statementProblem(statement, workspace, this.trust) ? headAfter(statement) : EMPTY_HEAD;
    const signed = this.#signed.get(workspace) ?? EMPTY_HEAD;
    const head = stored.last > signed.last ? stored : signed;
    const last = Math.max(head.last, Number(taken));
    if (last !== stored.last || last !== Number(taken))
      log.error(
        { workspace, last },
        'the trail does not end at a trusted checkpoint: run callward audit verify',
      );
    return { last, hash: head.hash };
  }
}

/** A checkpoint is filed under its first row, and a cut under the last row that it removed. */
export async function storeStatements(tx: EntityManager, statements: Statement[]): Promise<void> {
  // Lines, since an array of JSON texts would have each of its many quotes escaped and read back.
  await tx.query(
    `INSERT INTO checkpoints (workspace, seq, time, body)
     SELECT * FROM unnest($1::text[], $2::bigint[], $3::timestamptz[], string_to_array($4 COLLATE "C", chr(10)))`,
    [
      statements.map(({ workspace }) => workspace),
      statements.map((statement) => (statement.kind === 'cut' ? statement.last : statement.first)),
      statements.map(({ time }) => time),
      statements.map((statement) => JSON.stringify(statement)).join('\n'),
    ],
  );
}

function storedEnds(tx: EntityManager, workspaces: string[]): Promise<StoredEnd[]> {
  return tx.query(
    `SELECT name AS workspace, newest.body AS statement,
       greatest(newest.seq, (SELECT max(seq) FROM events WHERE workspace = name)) AS taken
     FROM unnest($1::text[]) AS name
     LEFT JOIN LATERAL (SELECT seq, body FROM checkpoints WHERE workspace = name ORDER BY seq DESC LIMIT 1) newest ON true`,
    [workspaces],
  );
}

function byWorkspace(events: EventRow[]): Map<string, EventRow[]> {
  const groups = new Map<string, EventRow[]>();
  for (const event of events) {
    const group = groups.get(event.columns.workspace);
    if (group) group.push(event);
    else groups.set(event.columns.workspace, [event]);
  }
  return groups;
}
