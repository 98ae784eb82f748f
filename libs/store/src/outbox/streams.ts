import type { DataSource } from 'typeorm';
import { type Bus, ensureStream, FIXED_STREAMS, rateStream } from '#bus';
import { decodeEntry } from '#state';

const CONTEXT = 'context.';

/** Makes every stream that is missing, for the services that may make none. */
export class Streams {
  readonly #wanted = new Map(FIXED_STREAMS.map((stream) => [stream.name, stream]));

  constructor(
    private readonly store: DataSource,
    private readonly bus: Bus,
  ) {}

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
      const { kind, value } = decodeEntry(row.key, row.value);
      if (kind !== 'context' || !value) continue;
      for (const { rate_limit } of [value.context, ...value.context.capabilities]) {
        const stream = rate_limit && rateStream(rate_limit);
        if (stream) this.#wanted.set(stream.name, stream);
      }
    }
    await this.ensure().catch(() => undefined);
  }
}
