import { type Bucket, AtomicStore, type Publisher } from '#bus';

/** About what NATS stores with a message, besides its key and value. */
const ENTRY_BYTES = 100;

interface Usage {
  since: number;
  bytes: number;
}

export const bytesOf = (key: string, value: string) => ENTRY_BYTES + key.length + Buffer.byteLength(value);

/**
 * Bounds what one session adds to a bucket, on all replicas together. The count resets once per entry lifetime,
 * so expired entries need not be subtracted.
 */
export class Quota {
  readonly #atomicStore: AtomicStore<Usage>;

  constructor(
    private readonly bucket: Bucket,
    publisher: Publisher,
    private readonly maxBytes: number,
  ) {
    this.#atomicStore = new AtomicStore(bucket, publisher);
  }

  /** False if the session, named by its `scopedId`, may not add as much. */
  take(session: string, bytes: number): Promise<boolean> {
    const fresh = { since: Date.now(), bytes: 0 };
    return this.#atomicStore.update(
      `quota.${session}`,
      () => fresh,
      (kept) => {
        const { since, bytes: used } = fresh.since - kept.since < this.bucket.keptMs ? kept : fresh;
        return used + bytes > this.maxBytes ? [kept, false] : [{ since, bytes: used + bytes }, true];
      },
    );
  }
}
