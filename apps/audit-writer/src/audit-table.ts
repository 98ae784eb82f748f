import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { StreamPosition } from '#bus';
import { log } from '#service';
import { lock } from '#store';
import { copyInto } from './copy.ts';
import type { EventRow, Rows } from './rows.ts';

const EVENTS = 'events (seq, time, id, call_id, workspace, type, session_id, sub, tool_name, verdict, body)';

@Injectable()
export class AuditTable {
  constructor(private readonly store: DataSource) {}

  async position(): Promise<StreamPosition | undefined> {
    const [row] = await this.store.query<{ seq: string; time: Date }[]>(
      'SELECT seq, time FROM stream_position',
    );
    return row && { seq: Number(row.seq), time: row.time.getTime() };
  }

  /** Stores the events that are not there yet, and with them the position of the last one in the stream. */
  append({ events, unreadable }: Rows, position: StreamPosition): Promise<void> {
    return this.store.transaction(async (tx) => {
      await lock(tx, 'events');
      await insert(tx, await unseen(tx, events));
      await setAside(tx, unreadable);
      await tx.query(
        `INSERT INTO stream_position (seq, time) VALUES ($1, $2)
         ON CONFLICT (one) DO UPDATE SET seq = excluded.seq, time = excluded.time`,
        [position.seq, new Date(position.time)],
      );
    });
  }
}

async function unseen(tx: EntityManager, events: EventRow[]): Promise<EventRow[]> {
  const stored = await tx.query<{ id: string }[]>('SELECT id FROM events WHERE id = ANY($1)', [
    `{${events.map(({ columns }) => columns.id).join(',')}}`,
  ]);
  const seen = new Set(stored.map(({ id }) => id));
  return events.filter(({ columns: { id } }) => !seen.has(id) && seen.add(id));
}

/** Numbers each workspace's events without a gap, in the order of the stream. */
async function insert(tx: EntityManager, events: EventRow[]): Promise<void> {
  if (events.length === 0) return;
  const stored = await tx.query<{ workspace: string; seq: string }[]>(
    'SELECT workspace, seq FROM event_heads WHERE workspace = ANY($1)',
    [[...new Set(events.map(({ columns }) => columns.workspace))]],
  );
  const heads = new Map(stored.map(({ workspace, seq }) => [workspace, Number(seq)]));
  const rows = events.map(({ columns: c, body }) => {
    const seq = (heads.get(c.workspace) ?? 0) + 1;
    heads.set(c.workspace, seq);
    return [
      seq,
      c.time,
      c.id,
      c.call_id,
      c.workspace,
      c.type,
      c.session_id,
      c.sub,
      c.tool_name,
      c.verdict,
      body,
    ];
  });
  await copyInto(tx, EVENTS, rows);
  await tx.query(
    `INSERT INTO event_heads SELECT * FROM unnest($1::text[], $2::bigint[])
     ON CONFLICT (workspace) DO UPDATE SET seq = excluded.seq`,
    [[...heads.keys()], [...heads.values()]],
  );
}

async function setAside(tx: EntityManager, lines: string[]): Promise<void> {
  if (lines.length === 0) return;
  log.error({ count: lines.length }, 'set aside lines that are not events: see the table unreadable_events');
  await tx.query(
    'INSERT INTO unreadable_events SELECT * FROM unnest($1::text[], $2::bytea[]) ON CONFLICT DO NOTHING',
    [lines.map((line) => hash('sha256', line)), lines.map((line) => Buffer.from(line))],
  );
}
