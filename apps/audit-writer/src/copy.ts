import { finished } from 'node:stream/promises';
import type { PoolClient } from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import type { EntityManager } from 'typeorm';
import type { EventRow } from './rows.ts';

const COPY = `COPY events (seq, time, id, call_id, workspace, type, session_id, sub, tool_name, verdict, body)
  FROM STDIN (FORMAT binary)`;
const FIELDS = 11;
const HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const TRAILER = Buffer.from([0xff, 0xff]);
const POSTGRES_EPOCH = Date.UTC(2000, 0);
const CHUNK_BYTES = 128 * 1024;

/** Events of one workspace, to be numbered from `first`. */
export interface Run {
  first: number;
  events: EventRow[];
}

/** Inserts with a binary `COPY`, which leaves nothing for us to escape or for Postgres to parse. */
export async function copyEvents(tx: EntityManager, runs: Run[]): Promise<void> {
  const client = (await tx.queryRunner?.connect()) as PoolClient;
  const chunks: Buffer[] = [HEADER];
  let chunk = new Chunk(0);
  for (const { first, events } of runs) {
    for (const [at, event] of events.entries()) {
      // A UTF-16 unit takes three bytes at most, and each column repeats a part of the body.
      const atMost = 6 * event.body.length + 128;
      if (chunk.room < atMost) {
        chunks.push(chunk.bytes);
        chunk = new Chunk(Math.max(atMost, CHUNK_BYTES));
      }
      chunk.add(first + at, event);
    }
  }
  const copy = client.query(copyFrom(COPY));
  for (const bytes of [...chunks, chunk.bytes]) copy.write(bytes);
  await finished(copy.end(TRAILER));
}

class Chunk {
  readonly #buffer: Buffer;
  #at = 0;

  constructor(size: number) {
    this.#buffer = Buffer.allocUnsafe(size);
  }

  get room(): number {
    return this.#buffer.length - this.#at;
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.#at);
  }

  add(seq: number, { columns, body }: EventRow): void {
    this.#at = this.#buffer.writeInt16BE(FIELDS, this.#at);
    this.#bigint(BigInt(seq));
    this.#bigint(BigInt(columns.time - POSTGRES_EPOCH) * 1000n);
    this.#field(columns.id.replaceAll('-', ''), 'hex');
    this.#field(columns.call_id?.replaceAll('-', '') ?? null, 'hex');
    this.#field(columns.workspace);
    this.#field(columns.type);
    this.#field(columns.session_id);
    this.#field(columns.sub);
    this.#field(columns.tool_name);
    this.#field(columns.verdict);
    this.#field(body);
  }

  #bigint(value: bigint): void {
    this.#at = this.#buffer.writeBigInt64BE(value, this.#buffer.writeInt32BE(8, this.#at));
  }

  #field(value: string | null, encoding?: 'hex'): void {
    const length = value === null ? -1 : this.#buffer.write(value, this.#at + 4, encoding);
    this.#at = this.#buffer.writeInt32BE(length, this.#at) + Math.max(length, 0);
  }
}
