import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { LEASE_MS } from '#bus';
import { replicaSubject } from '#events';
import { log, pause, repeat, type Repeating } from '#runtime';
import type { Position, StateBuckets } from './buckets.ts';
import { decodeEntry, type EntryChange, type EntryName, parseKey } from './entries.ts';
import { Watch } from './watch.ts';

const RENEW_MS = 500;
/** With less of the lease left than this, its renewal is overdue. */
const MARGIN_MS = 1000;
// The wait for an overdue renewal is counted in polls, so that a busy event loop does not use it up.
const POLL_MS = 10;
const MAX_POLLS = 200;

/** The entries, in whatever form their reader finds quickest. */
export interface View {
  apply(change: EntryChange): void;
  /** The entry exists but cannot be used. Until it is applied again, all that depends on it must be refused. */
  markUnreadable(entry: EntryName): void;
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
  #pollsLeft = 0;
  #polling?: Promise<void>;

  constructor(
    private readonly buckets: StateBuckets,
    private readonly createView: () => V,
  ) {
    // NATS may come back without what it had acknowledged, this replica's registration included.
    buckets.bus.on('down', () => {
      this.#forget();
      this.#pollsLeft = 0;
    });
    this.#renewing = repeat('renewing the lease on the state', 50, async (stopped) => {
      await this.#renew();
      if (this.#leased && !this.#isOverdue) await pause(RENEW_MS, stopped);
    });
  }

  /** `undefined` while the lease is not valid: then nothing may be served. */
  get view(): V | undefined {
    const leased = this.#leased;
    return leased && performance.now() < leased.until ? leased.view : undefined;
  }

  /**
   * A busy event loop delays the renewal too. So before `view` is read, wait for this, if there is one. It never makes
   * a lease last longer, and ends with none if NATS is down or stays silent for two seconds.
   */
  overdueRenewal(): Promise<void> | undefined {
    return this.#isWorthWaiting ? this.#awaitRenewal() : undefined;
  }

  /** Gives up the lease, so that no write waits for this replica. */
  async close(): Promise<void> {
    await this.#renewing.stop();
    this.#forget();
    await this.buckets.leases.erase(this.id).catch(() => undefined);
  }

  get #isOverdue(): boolean {
    return !this.#leased || performance.now() > this.#leased.until - MARGIN_MS;
  }

  get #isWorthWaiting(): boolean {
    return this.#pollsLeft > 0 && this.#isOverdue;
  }

  async #awaitRenewal(): Promise<void> {
    while (this.#isWorthWaiting) {
      await (this.#polling ??= this.#poll().finally(() => (this.#polling = undefined)));
      // Those who waited go on one at a time, as the work of one may use up the new lease.
      await nextTurn();
    }
  }

  async #poll(): Promise<void> {
    for (; this.#isWorthWaiting; this.#pollsLeft--) await sleep(POLL_MS);
  }

  async #renew(): Promise<void> {
    const copy = (this.#reading ??= await this.#openCopy());
    const until = performance.now() + LEASE_MS;
    const position = await this.#register();
    if (!(await copy.watch.reaches(position))) {
      this.#forget();
      throw new Error('the watch on the state stopped delivering');
    }
    if (copy !== this.#reading || !copy.watch.filled) return;
    this.#leased = { ...copy, until };
    if (!this.#isOverdue) this.#pollsLeft = MAX_POLLS;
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
        callback: (error, request) => void (error ?? this.#confirmPosition(request).catch(() => undefined)),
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
  async #confirmPosition(request: Msg): Promise<void> {
    if (!this.#reading || (await this.#reading.watch.reaches(request.json<Position>()))) request.respond();
  }

  #forget(): void {
    this.#reading?.watch.close();
    this.#reading = this.#leased = undefined;
  }
}

// One damaged entry, or one from a newer release, must not stop every workspace.
function applyEntry(view: View, key: string, value: Uint8Array): void {
  try {
    view.apply(decodeEntry(key, value));
  } catch (err) {
    log.error(
      { err, key },
      'cannot use a state entry: calls that depend on it are refused until it is rewritten',
    );
    view.markUnreadable(parseKey(key));
  }
}
