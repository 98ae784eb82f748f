import type { DataSource } from 'typeorm';
import { type Bus, ensureStream, FIXED_STREAMS, isStorageTooSmall, rateStream } from '#bus';
import { untilDone } from '#runtime';
import { decodeEntry } from '#state';

const CONTEXT = 'context.';

/** Makes every stream that is missing, for the services that may make none. */
export class Streams {
  readonly #wanted = new Map(FIXED_STREAMS.map((stream) => [stream.name, stream]));

  constructor(
    private readonly store: DataSource,
    private readonly bus: Bus,
  ) {}

  /** Waits until NATS has all the streams that no context defines. Rejects if it is too small to hold them. */
  async ensureFixed(): Promise<void> {
    const fits = await untilDone('making the streams', async () => {
      try {
        await this.ensure();
        return true;
      } catch (error) {
        if (isStorageTooSmall(error)) return false;
        throw error;
      }
    });
    if (fits) return;
    const gibibytes = FIXED_STREAMS.reduce((sum, { max_bytes = 0 }) => sum + max_bytes / 2 ** 30, 0);
    throw new Error(
      `NATS has too little file storage: the streams reserve ${Math.ceil(gibibytes)} GiB, though they take space only as they fill. Raise max_file_store in its config.`,
    );
  }

  async ensure(): Promise<void> {
    const { link } = this.bus;
    const missing = new Map(this.#wanted);
    for await (const name of link.jsm.streams.names()) missing.delete(name);
    const made = await Promise.allSettled([...missing.values()].map((stream) => ensureStream(link, stream)));
    const failure = made.find((each) => each.status === 'rejected');
    if (failure) throw failure.reason;
  }

  /**
   * Comes before these entries (or all) reach the gateways, as a context's rate limits need streams. One that
   * cannot be made must not hold up a change: only the calls that need it are refused, until `ensure` succeeds.
   */
  async prepareFor(keys?: string[]): Promise<void> {
    if (keys && !keys.some((key) => key.startsWith(CONTEXT))) return;
    const rows = await this.store.query<{ key: string; value: Buffer }[]>(
      'SELECT key, value FROM state_entries WHERE key LIKE $1 AND ($2::text[] IS NULL OR key = ANY($2))',
      [`${CONTEXT}%`, keys],
    );
    for (const row of rows) {
      for (const stream of rateStreamsOf(row.key, row.value)) this.#wanted.set(stream.name, stream);
    }
    await this.ensure().catch(() => undefined);
  }
}

function rateStreamsOf(key: string, bytes: Buffer) {
  try {
    const { kind, value } = decodeEntry(key, bytes);
    const limited = kind === 'context' && value ? [value.context, ...value.context.capabilities] : [];
    return limited.flatMap(({ rate_limit }) => (rate_limit ? rateStream(rate_limit) : []));
  } catch {
    // Gateways refuse this context's calls, and log why. The other entries must still reach them.
    return [];
  }
}
