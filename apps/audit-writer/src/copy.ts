import { finished } from 'node:stream/promises';
import type { PoolClient } from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import type { EntityManager } from 'typeorm';

type Value = string | number | undefined;

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const SPECIAL = /[\\\t\n\r]/g;

/** Inserts rows with `COPY`, which costs Postgres far less than an `INSERT` of the same rows. */
export async function copyInto(tx: EntityManager, tableAndColumns: string, rows: Value[][]): Promise<void> {
  const client = (await tx.queryRunner?.connect()) as PoolClient;
  const copy = client.query(copyFrom(`COPY ${tableAndColumns} FROM STDIN`));
  copy.end(rows.map((row) => `${row.map(copyText).join('\t')}\n`).join(''));
  await finished(copy);
}

function copyText(value: Value): string {
  if (value === undefined) return '\\N';
  return typeof value === 'number' ? String(value) : value.replace(SPECIAL, (char) => ESCAPES[char] ?? char);
}
