import { Injectable } from '@nestjs/common';
import type { Msg } from '@nats-io/transport-node';
import { DataSource } from 'typeorm';
import { Bus, EVENT_STREAM, type Link } from '#bus';
import { SPEND_REQUEST, type SpendReply, type SpendRequest } from '#events';
import { toMicrocents } from '#policy';
import { log } from '#runtime';

// A call's cost is on its decision, unless its outcome corrects it. The body is searched as text because Postgres
// cannot read JSON that holds an escaped NUL; inside a JSON string, the pattern's quotes would be escaped.
const COSTS = `
  SELECT cents, count(*)::int AS calls FROM (
    SELECT DISTINCT ON (call_id) substring(body FROM '"cost_cents":([-+.e0-9]+)')::float8 AS cents
    FROM events WHERE workspace = $1 AND session_id = $2 AND body LIKE '%"cost_cents":%'
    ORDER BY call_id, type = 'ToolCallCompleted' DESC
  ) AS costs GROUP BY cents`;

/** In microcents. */
export async function storedSpend(store: DataSource, workspace: string, sessionId: string): Promise<number> {
  const costs = await store.query<{ cents: number; calls: number }[]>(COSTS, [workspace, sessionId]);
  return costs.reduce((sum, { cents, calls }) => sum + toMicrocents(cents) * calls, 0);
}

/** Tells a gateway what a session had spent, from the stored events, when NATS has lost the sum. */
@Injectable()
export class SpendRecount {
  constructor(
    private readonly store: DataSource,
    private readonly bus: Bus,
  ) {
    const listen = ({ nats }: Link) =>
      nats.subscribe(SPEND_REQUEST, {
        queue: 'control',
        callback: (error, request) => void (error ?? this.#answer(request)),
      });
    bus.on('up', listen);
    if (bus.isUp) listen(bus.link);
  }

  async #answer(request: Msg): Promise<void> {
    try {
      request.respond(JSON.stringify(await this.#recount(request.json<SpendRequest>())));
    } catch (err) {
      log.warn({ err }, "could not add up a session's spend");
    }
  }

  async #recount({ workspace, session_id, before }: SpendRequest): Promise<SpendReply> {
    if (!(await this.#hasStoredAll(before))) return {};
    return { microcents: await storedSpend(this.store, workspace, session_id) };
  }

  async #hasStoredAll(before: number): Promise<boolean> {
    const { state } = await this.bus.link.jsm.streams.info(EVENT_STREAM);
    if (state.messages === 0 || Date.parse(state.first_ts) > before) return true;
    const [stored] = await this.store.query<{ time: Date }[]>('SELECT time FROM stream_position');
    return stored !== undefined && stored.time.getTime() >= Math.min(before, Date.parse(state.last_ts));
  }
}
