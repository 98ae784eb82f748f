import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { Bus, Publisher } from '#bus';
import { type AuditEvent, newId, subjectOf } from '#events';

const [SIGNATURE, DIGEST] = [randomBytes(64).toString('base64'), randomBytes(32).toString('hex')];

/** The two events of a signed call, as a gateway makes them. */
export function callEvents(
  own: Pick<AuditEvent, 'time' | 'session_id' | 'sub' | 'tool_name'>,
  verdict = 'audit',
) {
  const { time, session_id, sub, tool_name } = own;
  const [workspace, door, call_id] = ['default', 'signed', newId()] as const;
  // prettier-ignore
  const decision: AuditEvent = {
    id: newId(), time, type: 'ToolCallAuthorized', workspace, session_id, sub, scp: 'agent', wid: sub, exec_id: session_id,
    door, jti: call_id, signature: SIGNATURE, timestamp: 1_798_848_000, payload_digest: DIGEST, call_id, tool_name,
    stage: 'mcp', verdict, reason: "The policy's default verdict.", capability: 'notes.*', policy_version: 1,
  };
  // prettier-ignore
  const outcome: AuditEvent = {
    id: newId(), time, type: 'ToolCallCompleted', workspace, session_id, sub, call_id, door, tool_name,
    status: 'ok', duration_ms: 1.25, result_bytes: 300,
  };
  return [decision, outcome] as const;
}

/** Puts events in the stream without a gateway, and sees them arrive. */
export async function openFeeder(natsUrl: string, postgres: pg.Client) {
  const bus = new Bus(natsUrl);
  const publisher = new Publisher(bus);
  while (!bus.isUp) await sleep(10);

  async function stored(): Promise<number> {
    const { rows } = await postgres.query<{ sum: string | null }>('SELECT sum(seq) FROM event_heads');
    return Number(rows[0]?.sum);
  }

  return {
    bus,
    stored,
    /** One message. */
    async publish(events: readonly AuditEvent[]): Promise<void> {
      const text = events.map((event) => JSON.stringify(event)).join('\n');
      const result = await publisher.publish(subjectOf(events[0] ?? { type: 'ToolCallCompleted' }), text);
      if (result !== 'stored') throw new Error(`the stream took no events: ${result}`);
    },
    async untilStored(count: number): Promise<void> {
      const end = Date.now() + 120_000;
      while ((await stored()) < count) {
        if (Date.now() > end) throw new Error('events are missing from Postgres');
        await sleep(10);
      }
    },
    async stop() {
      publisher.close();
      await bus.close();
    },
  };
}
