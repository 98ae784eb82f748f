import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { LEASE_MS } from '#bus';
import { replicaSubject } from '#events';
import { log, pause, repeat, type Repeating } from '#runtime';
import type { Position, StateBuckets } from './buckets.ts';
import { decodeEntry, type EntryChange } from './entries.ts';
import { Watch } from './watch.ts';

const RENEW_MS = 500;

/** The entries, in whatever form their reader finds quickest. */
export interface View {
  apply(change: EntryChange): void;
}

interface Copy<V> {
  view: V;
  watch: Watch;
}

/**
 * One replica's copy of the state, under a lease. A renewal counts only when a write that followed it has
 * come back through the replica's own watch, so a valid lease proves that the copy was current when the
 * renewal began. `awaitReplicas` is the writer's side.
 */
export class Mirror<V extends View> {
  readonly id = crypto.randomUUID();
  readonly #renewing: Repeating;
  #reading?: Copy<V>;
  #leased?: Copy<V> & { until: number };
  #answeringOn?: NatsConnection;

  constructor(
    private readonly buckets: StateBuckets,
    private readonly createView: () => V,
  ) {
    // NATS may come back without what it had acknowledged, this replica's registration included.
    buckets.bus.on('down', () => this.#forget());
    this.#renewing = repeat('renewing the lease on the state', 50, async (stopped) => {
      await this.#renew();
      if (this.#leased) await pause(RENEW_MS, stopped);
    });
  }

  /** `undefined` while the lease is not valid: then nothing may be served. */
  get view(): V | undefined {
    const leased = this.#leased;
    return leased && performance.now() < leased.until ? leased.view : undefined;
  }

  /** Gives up the lease, so that no write waits for this replica. */
  async close(): Promise<void> {
    await this.#renewing.stop();
    this.#forget();
    await this.buckets.leases.erase(this.id).catch(() => undefined);
  }

  async #renew(): Promise<void> {
    const copy = (this.#reading ??= await this.#openCopy());
    const until = performance.now() + LEASE_MS;
    const position = await this.#register();
    if (!(await copy.watch.reaches(position))) {
      this.#forget();
      throw new Error('the watch on the state stopped delivering');
    }
    if (copy === this.#reading && copy.watch.filled) this.#leased = { ...copy, until };
  }

  async #register(): Promise<Position> {
    try {
      await this.buckets.leases.put(this.id, '');
      return await this.buckets.now();
    } catch (error) {
      await this.buckets.ensure();
      throw error;
    }
  }

  async #openCopy(): Promise<Copy<V>> {
    const { nats } = this.buckets.bus.link;
    if (this.#answeringOn !== nats) {
      nats.subscribe(replicaSubject(this.id), {
        callback: (error, request) => void (error ?? this.#giveWord(request).catch(() => undefined)),
      });
      this.#answeringOn = nats;
    }
    const view = this.createView();
    return {
      view,
      watch: await Watch.open(this.buckets, (key, value) => applyEntry(view, key, value)),
    };
  }

  // Without a copy nothing is served, and the next renewal begins after the write that is being asked about.
  async #giveWord(request: Msg): Promise<void> {
    if (!this.#reading || (await this.#reading.watch.reaches(request.json<Position>()))) request.respond();
  }

  #forget(): void {
    this.#reading?.watch.close();
    this.#reading = this.#leased = undefined;
  }
}

// An entry from a newer release must not stop every workspace. Without it, what depends on it is refused.
function applyEntry(view: View, key: string, value: Uint8Array): void {
  try {
    view.apply(decodeEntry(key, value));
  } catch (err) {
    log.error({ err, key }, 'cannot use an entry of the state, and goes on without it');
    view.apply(decodeEntry(key, new Uint8Array()));
  }
}
