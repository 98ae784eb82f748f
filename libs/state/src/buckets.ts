import { Bucket, type Bus } from '#bus';

/**
 * A tick is written to learn the state bucket's newest revision, and to prove that a watch still delivers. Ticks
 * take turns over many keys, since one that is overwritten before it is read leaves a gap in every watch.
 */
const TICK_PREFIX = 'tick.';
const TICK_KEYS = 512;

/** Holds the bucket's epoch once the bucket has everything that Postgres has. */
export const FILLED_KEY = 'filled';

/** Among the leases, and no replica's: it is written to learn that bucket's newest revision. */
const PROBE_KEY = 'roll-call';
const PROBE_TRIES = 5;

/** A place in the history of the state bucket. Revisions of different epochs cannot be compared. */
export interface Position {
  epoch: number;
  revision: number;
}

export function isEntryKey(key: string): boolean {
  return !key.startsWith(TICK_PREFIX) && key !== FILLED_KEY;
}

export class StateBuckets {
  readonly state: Bucket;
  /** One key for each replica that may hold a lease. A key outlives its lease, and then goes by itself. */
  readonly leases: Bucket;
  #ticks = Math.floor(Math.random() * TICK_KEYS);

  constructor(readonly bus: Bus) {
    this.state = new Bucket(bus, 'callward_state');
    this.leases = new Bucket(bus, 'callward_leases');
  }

  async ensure(): Promise<void> {
    await Promise.all([this.state.ensure(), this.leases.ensure()]);
  }

  /** The ids of all replicas that may hold a lease. A node that has fallen behind can answer too, and lists fewer. */
  async replicas(): Promise<string[]> {
    const written = this.leases.put(PROBE_KEY, '');
    for (let tries = 0; tries < PROBE_TRIES; tries++) {
      const [own, { keys, revision }] = await Promise.all([written, this.leases.listing()]);
      if (revision >= own - 1) return keys.filter((key) => key !== PROBE_KEY);
    }
    throw new Error('NATS gives only outdated lists of the leases');
  }

  /** A position past every write that was acknowledged before this call. */
  async now(): Promise<Position> {
    const tick = TICK_PREFIX + (this.#ticks++ % TICK_KEYS);
    const [revision, epoch] = await Promise.all([this.state.put(tick, ''), this.state.epoch()]);
    return { epoch, revision };
  }
}
