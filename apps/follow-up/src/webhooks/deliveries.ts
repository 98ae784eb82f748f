import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { type AuditEvent, eventSchema } from '#events';
import { lock, Outbox } from '#store';
import type { Webhook } from './webhooks.ts';

const EVENTS_PER_ROUND = 20_000;

/** How long a claimed delivery is reserved for its instance. It is longer than an attempt may take. */
const IN_HAND_SECONDS = 15;

/** An event's own fields, so nothing that is stored beside them leaves. */
const SENT_FIELDS = Object.keys(eventSchema.shape).filter(
  (field) => !/^(security_token|payload)$/.test(field),
);

export interface Delivery {
  id: string;
  event: AuditEvent;
  /** With the one that is about to be made. */
  attempts: number;
}

/** Pending webhook deliveries, in Postgres. A row is deleted once its receiver has accepted it. */
@Injectable()
export class Deliveries {
  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
  ) {}

  async add(tx: EntityManager, webhook: string, event: AuditEvent): Promise<void> {
    await tx.query(
      'INSERT INTO webhook_deliveries (workspace, webhook, event_id, body) VALUES ($1, $2, $3, $4)',
      [event.workspace, webhook, event.id, JSON.stringify(event)],
    );
  }

  /** Queues the chosen events that the audit trail has gained. It has each event once, and numbers them without a gap. */
  async collect(webhooks: readonly Webhook[]): Promise<void> {
    const behind = `FROM event_heads head LEFT JOIN webhook_cursors done USING (workspace)
                    WHERE head.seq > coalesce(done.seq, 0)`;
    if ((await this.store.query<unknown[]>(`SELECT ${behind} LIMIT 1`)).length === 0) return;
    const wanted = webhooks.flatMap(({ workspace, name, events }) =>
      [...new Set(events)].map((type) => ({ workspace, name, type })),
    );
    await this.store.transaction(async (tx) => {
      await lock(tx, 'webhook cursors');
      await tx.query(
        `WITH span AS (
           SELECT workspace, coalesce(done.seq, 0) AS after, least(head.seq, coalesce(done.seq, 0) + $2) AS upto
           ${behind}
         ), moved AS (
           INSERT INTO webhook_cursors SELECT workspace, upto FROM span
           ON CONFLICT (workspace) DO UPDATE SET seq = excluded.seq
         )
         INSERT INTO webhook_deliveries (workspace, webhook, event_id, body)
         SELECT workspace, wanted.name, event.id, event.body
         FROM span
         JOIN json_to_recordset($1) AS wanted (workspace text, name text, type text) USING (workspace),
         LATERAL (
           SELECT id, type, body, seq FROM events
           WHERE events.workspace = span.workspace AND seq > after AND seq <= upto OFFSET 0
         ) event
         WHERE event.type = wanted.type
           -- A hold is announced once, however often its agent asks again.
           AND event.body !~ '"approval_id":"[^"]*","retry":true'
         ORDER BY event.seq`,
        [JSON.stringify(wanted), EVENTS_PER_ROUND],
      );
    });
  }

  async takeDue({ workspace, name }: Webhook, limit: number): Promise<Delivery[]> {
    const rows = await this.store.query<{ id: string; body: string; attempts: number }[]>(
      `WITH due AS MATERIALIZED (
         SELECT id FROM webhook_deliveries WHERE workspace = $1 AND webhook = $2 AND due_at <= now()
         ORDER BY due_at, id LIMIT $3 FOR UPDATE SKIP LOCKED
       ), taken AS (
         UPDATE webhook_deliveries SET attempts = attempts + 1, due_at = now() + make_interval(secs => $4)
         WHERE id IN (SELECT id FROM due) RETURNING id, body, attempts
       ) SELECT * FROM taken ORDER BY id`,
      [workspace, name, limit, IN_HAND_SECONDS],
    );
    return rows.map(({ id, body, attempts }) => ({ id, attempts, event: fieldsToSend(body) }));
  }

  async done({ id }: Delivery): Promise<void> {
    await this.store.query('DELETE FROM webhook_deliveries WHERE id = $1', [id]);
  }

  async retry({ id }: Delivery, failure: string, seconds: number): Promise<void> {
    await this.store.query(
      'UPDATE webhook_deliveries SET due_at = now() + make_interval(secs => $3), last_error = $2 WHERE id = $1',
      [id, failure, seconds],
    );
  }

  async park({ id, event, attempts }: Delivery, webhook: string, failure: string): Promise<void> {
    await this.outbox.write(async (change) => {
      await change.tx.query('UPDATE webhook_deliveries SET due_at = NULL, last_error = $2 WHERE id = $1', [
        id,
        failure,
      ]);
      // Otherwise two failing webhooks would report each other's failures without end.
      if (event.type === 'FollowUpExecuted') return;
      change.emit({
        type: 'FollowUpExecuted',
        workspace: event.workspace,
        session_id: event.session_id,
        cause_id: event.id,
        follow_up: 'webhook',
        webhook,
        status: 'failed',
        reason: `Parked after ${attempts} attempts: ${failure}.`,
      });
    });
  }
}

function fieldsToSend(body: string): AuditEvent {
  const fields = Object.entries(JSON.parse(body) as AuditEvent);
  return Object.fromEntries(fields.filter(([field]) => SENT_FIELDS.includes(field))) as AuditEvent;
}
