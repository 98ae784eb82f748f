import { Bucket, type Bus } from '#bus';

/** How long a replica may serve after it began its last renewal. A write waits no longer for a silent one. */
export const LEASE_MS = 3000;

/** Written to learn the state bucket's newest revision, and to prove that a watch still delivers. */
export const TICK_KEY = 'tick';

/** Holds the bucket's epoch once the bucket has everything that Postgres has. */
export const FILLED_KEY = 'filled';

/** A place in the history of the state bucket. Revisions of different epochs cannot be compared. */
export interface Position {
  epoch: number;
  revision: number;
}

export function isEntryKey(key: string): boolean {
  return key !== TICK_KEY && key !== FILLED_KEY;
}

export class StateBuckets {
  readonly state: Bucket;
  /** One key for each replica that may hold a lease. A key outlives its lease, and then goes by itself. */
  readonly leases: Bucket;

  constructor(readonly bus: Bus) {
    this.state = new Bucket(bus, 'callward_state');
    this.leases = new Bucket(bus, 'callward_leases', { ttl: LEASE_MS + 1000 });
  }

  async ensure(): Promise<void> {
    await Promise.all([this.state.ensure(), this.leases.ensure()]);
  }

  /** A position past every write that was acknowledged before this call. */
  async now(): Promise<Position> {
    const [revision, epoch] = await Promise.all([this.state.put(TICK_KEY, ''), this.state.epoch()]);
    return { epoch, revision };
  }
}
