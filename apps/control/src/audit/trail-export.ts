import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { type Columns, columnsOf, END_LINE, headerLine, readStatement, rowLine } from '#audit';

const PAGE_ROWS = 2000;
const PAGE_CHECKPOINTS = 500;
const BEFORE_ALL = String(-(2n ** 63n));

type StoredRow = Omit<Columns, 'time'> & { seq: string; time: number; body: string };

interface Span {
  /** The position of the first checkpoint or cut. */
  first: string | null;
  last: string | null;
}

/** Prints a workspace's trail as it is stored, without verifying it: the reader does that. */
@Injectable()
export class TrailExport {
  constructor(private readonly store: DataSource) {}

  /** Reads a page at a time, up to the last row that existed at the start. No transaction stays open between pages. */
  async *text(workspace: string): AsyncGenerator<string> {
    const snapshot = <T>(read: (tx: EntityManager) => Promise<T>) =>
      this.store.transaction('REPEATABLE READ', read);
    const [start, firstPage] = await snapshot(async (tx) => {
      const span = await spanOf(tx, workspace);
      return [span, await readPage(tx, workspace, undefined, span.last ?? '0')] as const;
    });
    const last = start.last ?? '0';
    let page = firstPage;
    yield `${headerLine(workspace, Number(last))}\n${page.text}`;
    while (page.through !== last) {
      const after = page.through;
      page = await snapshot(async (tx) => {
        const { first } = await spanOf(tx, workspace);
        if (first !== start.first && BigInt(first ?? 0) > BigInt(after))
          throw new Error('retention overtook an export');
        return readPage(tx, workspace, after, last);
      });
      yield page.text;
    }
    yield `${END_LINE}\n`;
  }
}

async function spanOf(tx: EntityManager, workspace: string): Promise<Span> {
  const [span] = await tx.query<[Span]>(
    `SELECT min(seq) AS first, greatest(max(seq), (SELECT max(seq) FROM events WHERE workspace = $1)) AS last
     FROM checkpoints WHERE workspace = $1`,
    [workspace],
  );
  return span;
}

/** A page holds all rows of its last sequence number, so a row with a duplicated number is never skipped. */
async function readPage(tx: EntityManager, workspace: string, after: string | undefined, last: string) {
  const from = after === undefined ? BEFORE_ALL : String(BigInt(after) + 1n);
  const [{ through }] = await tx.query<[{ through: string }]>(
    `SELECT least($3::bigint,
       (SELECT seq FROM events WHERE workspace = $1 AND seq >= $2 ORDER BY seq OFFSET ${PAGE_ROWS} LIMIT 1),
       (SELECT seq FROM checkpoints WHERE workspace = $1 AND seq >= $2 ORDER BY seq OFFSET ${PAGE_CHECKPOINTS} LIMIT 1)
     ) AS through`,
    [workspace, from, last],
  );
  const range = 'WHERE workspace = $1 AND seq BETWEEN $2 AND $3 ORDER BY seq';
  const values = [workspace, from, through];
  const statements = await tx.query<{ seq: string; body: string }[]>(
    `SELECT seq, body FROM checkpoints ${range}`,
    values,
  );
  const rows = await tx.query<StoredRow[]>(
    `SELECT seq, round(extract(epoch FROM time) * 1e6)::float8 AS time,
       id, call_id, workspace, type, session_id, sub, tool_name, verdict, body FROM events ${range}`,
    values,
  );
  // The sort is stable, so a checkpoint stays before its first row.
  const lines = [
    ...statements.map(({ seq, body }) => ({ at: Number(seq), text: statementLine(body) })),
    ...rows.map((row) => ({ at: Number(row.seq), text: lineOf(row) })),
  ].sort((a, b) => a.at - b.at);
  return { through, text: lines.map(({ text }) => `${text}\n`).join('') };
}

// A tampered row must not be able to inject further lines into the export.
const statementLine = (body: string) => JSON.stringify(readStatement(body) ?? { kind: 'unreadable' });

function lineOf(row: StoredRow): string {
  const columns = row.body.includes('\n') ? undefined : columnsOf(row.body);
  if (!columns) return rowLine(row.seq, JSON.stringify(row.body), ['body']);
  columns.time *= 1000;
  const altered = (Object.keys(columns) as (keyof Columns)[]).filter((name) => columns[name] !== row[name]);
  return rowLine(row.seq, row.body, altered);
}
