import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Offsets, Bus, CALLS_FEED, EVENT_STREAM, firstAfter, MATCHES_FEED, type StreamPosition } from '#bus';
import { EVENT_SUBJECTS } from '#events';
import { gauge } from '#runtime/telemetry';
import { storedPosition } from '#store';

const POSTGRES_PATIENCE_MS = 1000;

/** The backlog of each other service. `control` reports them, since they matter most when those services are down. */
@Injectable()
export class Backlogs {
  readonly #offsets: Offsets;
  #stored?: { position: StreamPosition | undefined };

  constructor(
    private readonly bus: Bus,
    private readonly store: DataSource,
  ) {
    this.#offsets = new Offsets(bus);
    const stream = () => bus.link.jsm.streams.info(EVENT_STREAM);
    gauge(
      { name: 'callward_stream_bytes', help: 'The size of the event stream.' },
      async () => (await stream()).state.bytes,
    );
    gauge({ name: 'callward_stream_limit_bytes', help: 'The size at which calls are refused.' }, async () => {
      const { max_bytes } = (await stream()).config;
      return max_bytes > 0 ? max_bytes : [];
    });
    gauge(
      {
        name: 'callward_consumer_lag_seconds',
        help: 'The age of the oldest event that a service has yet to deal with.',
      },
      () => this.#lags(),
    );
    gauge({ name: 'callward_webhook_deliveries', help: 'Deliveries that are owed, or parked.' }, () =>
      this.#deliveries(),
    );
  }

  async #lags() {
    const waiting = {
      'audit-writer': this.#unstored(),
      'sequence-matcher': this.#offsets.firstUnread(CALLS_FEED),
      'follow-up': this.#offsets.firstUnread(MATCHES_FEED),
    };
    const lags = await Promise.allSettled(
      Object.entries(waiting).map(async ([consumer, first]) => {
        const since = (await first)?.time ?? Infinity;
        return { labels: { consumer }, value: Math.max(0, Date.now() - since) / 1000 };
      }),
    );
    return lags.flatMap((lag) => (lag.status === 'fulfilled' ? lag.value : []));
  }

  // While Postgres is down the writer cannot advance, so its last known position is still right.
  async #unstored(): Promise<StreamPosition | undefined> {
    const reading = storedPosition(this.store).then((position) => (this.#stored = { position }));
    await Promise.race([
      reading.catch(() => undefined),
      sleep(POSTGRES_PATIENCE_MS, undefined, { ref: false }),
    ]);
    if (!this.#stored) throw new Error('Postgres is not reachable');
    return firstAfter(this.bus.link, this.#stored.position, EVENT_SUBJECTS);
  }

  async #deliveries() {
    const rows = await this.store.query<{ webhook: string; owed: number; parked: number }[]>(
      `SELECT webhook, count(due_at)::int AS owed, (count(*) - count(due_at))::int AS parked
       FROM webhook_deliveries GROUP BY webhook`,
    );
    return rows.flatMap(({ webhook, ...counts }) =>
      Object.entries(counts).map(([state, value]) => ({ labels: { webhook, state }, value })),
    );
  }
}
