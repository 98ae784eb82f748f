import { type Bucket, Ledger, type Publisher } from '#bus';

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
  readonly #ledger: Ledger<Usage>;

  constructor(
    private readonly bucket: Bucket,
    publisher: Publisher,
    private readonly maxBytes: number,
  ) {
    this.#ledger = new Ledger(bucket, publisher);
  }

  /** False if the session, named by its `scopedId`, may not add as much. */
  take(session: string, bytes: number): Promise<boolean> {
    const fresh = { since: Date.now(), bytes: 0 };
    return this.#ledger.update(
      `quota.${session}`,
      () => fresh,
      (kept) => {
        const { since, bytes: used } = fresh.since - kept.since < this.bucket.keptMs ? kept : fresh;
        return used + bytes > this.maxBytes ? [kept, false] : [{ since, bytes: used + bytes }, true];
      },
    );
  }
}
