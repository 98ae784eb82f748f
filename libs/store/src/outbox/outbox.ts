import type { DataSource } from 'typeorm';
import { type Bus, Publisher } from '#bus';
import { type AuditEvent, subjectOf } from '#events';
import { log, Problem, repeat, type Repeating, untilDone } from '#runtime';
import { awaitReplicas, MAX_ENTRY_BYTES, StateBuckets } from '#state';
import { Change } from './change.ts';
import { copyEntries } from './copy.ts';
import { isFilled, refill } from './refill.ts';
import { Streams } from './streams.ts';

/** The entries and events of a committed write that have yet to reach NATS. */
interface Delivery {
  id: string;
  keys: string[];
  events: AuditEvent[];
}

/** The one way to change what gateways enforce: commit to Postgres, copy to NATS, wait for every replica. */
export class Outbox {
  readonly #buckets: StateBuckets;
  readonly #publisher: Publisher;
  readonly #streams: Streams;
  #maintaining?: Repeating;
  #mayHaveLostState = false;

  private constructor(
    private readonly store: DataSource,
    bus: Bus,
  ) {
    this.#buckets = new StateBuckets(bus);
    this.#publisher = new Publisher(bus);
    this.#streams = new Streams(store, bus);
    bus.on('down', () => (this.#mayHaveLostState = true));
  }

  /** Resolves once NATS holds what Postgres does. */
  static async open(store: DataSource, bus: Bus): Promise<Outbox> {
    const outbox = new Outbox(store, bus);
    await outbox.#streams.ensureFixed();
    await untilDone('filling the state bucket', () => outbox.#refill());
    outbox.#maintaining = repeat('maintaining the outbox', 1000, () => outbox.#maintain());
    return outbox;
  }

  /** Runs `work` in a transaction, which a `Problem` rolls back. On return, every replica enforces the change. */
  async write<T>(work: (change: Change) => Promise<T | Problem>): Promise<T | Problem> {
    const committed = await this.#commit(work);
    if (committed instanceof Problem) return committed;
    try {
      await this.#deliver(committed.delivery, () => awaitReplicas(this.#buckets));
      return committed.result;
    } catch (err) {
      log.warn({ err }, 'a saved change has not reached the gateways yet');
      return new Problem('unavailable', 'The change is saved, and takes effect when NATS answers again.');
    }
  }

  async close(): Promise<void> {
    await this.#maintaining?.stop();
    this.#publisher.close();
  }

  async #commit<T>(work: (change: Change) => Promise<T | Problem>) {
    const runner = this.store.createQueryRunner();
    try {
      await runner.startTransaction();
      const change = new Change(runner.manager);
      const result = await work(change);
      if (result instanceof Problem) return result;
      const delivery = await save(change);
      if (delivery instanceof Problem) return delivery;
      await runner.commitTransaction();
      return { result, delivery };
    } finally {
      if (runner.isTransactionActive) await runner.rollbackTransaction().catch(() => undefined);
      await runner.release();
    }
  }

  // A full event stream must not keep a revocation from taking effect: its events wait in the outbox.
  async #deliver({ id, keys, events }: Delivery, enforced?: () => Promise<void>): Promise<void> {
    const published = Promise.all(
      events.map((event) => this.#publisher.publish(subjectOf(event), JSON.stringify(event))),
    );
    await this.#streams.prepareFor(keys);
    await copyEntries(this.store, this.#buckets.state, keys);
    void published
      .then(async (results) => {
        if (results.some((result) => result !== 'stored')) return;
        await this.store.query('DELETE FROM outbox WHERE id = $1', [id]);
      })
      .catch(() => undefined);
    await enforced?.();
  }

  async #maintain(): Promise<void> {
    if (this.#mayHaveLostState || !(await isFilled(this.#buckets).catch(() => false))) {
      this.#mayHaveLostState = false;
      await this.#refill().catch((error: unknown) => {
        this.#mayHaveLostState = true;
        throw error;
      });
    }
    await this.#deliverPending();
    await this.#eraseExpired();
    await this.#streams.ensure();
  }

  async #refill(): Promise<void> {
    await this.#streams.prepareFor();
    await refill(this.store, this.#buckets);
  }

  async #deliverPending(): Promise<void> {
    const pending = await this.store.query<Delivery[]>(
      `SELECT id, keys, events::json FROM outbox WHERE created_at < now() - interval '1 second' ORDER BY id`,
    );
    for (const delivery of pending) await this.#deliver(delivery);
  }

  async #eraseExpired(): Promise<void> {
    const expired = await this.store.query<{ key: string }[]>(
      'SELECT key FROM state_entries WHERE erase_at < now() LIMIT 500',
    );
    if (expired.length === 0) return;
    const keys = expired.map(({ key }) => key);
    for (const key of keys) await this.#buckets.state.erase(key);
    await this.store.query('DELETE FROM state_entries WHERE key = ANY($1)', [keys]);
  }
}

async function save({ tx, entries, events }: Change): Promise<Delivery | Problem> {
  const keys = [...entries.keys()];
  const staged = [...entries.values()];
  if (staged.some(({ value }) => value.length > MAX_ENTRY_BYTES)) {
    return new Problem(
      'too_large',
      `A context, or a policy once compressed, may take ${MAX_ENTRY_BYTES} bytes.`,
    );
  }
  const [{ id }] = await tx.query<[{ id: string }]>(
    `WITH staged AS (
       INSERT INTO state_entries SELECT * FROM unnest($1::text[], $2::bytea[], $3::timestamptz[])
       ON CONFLICT (key) DO UPDATE SET value = excluded.value, erase_at = excluded.erase_at
     )
     INSERT INTO outbox (keys, events) VALUES ($1, $4) RETURNING id`,
    [keys, staged.map(({ value }) => value), staged.map(({ eraseAt }) => eraseAt), JSON.stringify(events)],
  );
  return { id, keys, events };
}
