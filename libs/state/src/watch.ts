import { EventEmitter, once } from 'node:events';
import { type KvEntry, KvWatchInclude } from '@nats-io/kv';
import type { QueuedIterator } from '@nats-io/transport-node';
import { log } from '#service';
import { FILLED_KEY, isEntryKey, type Position, type StateBuckets } from './buckets.ts';

const STALL_MS = 1500;

/** Reads the whole state bucket and then every change to it, and knows how far it has come. */
export class Watch {
  /** Whether the bucket has been filled from Postgres. Until then, what is missing from it means nothing. */
  filled = false;
  #revision = 0;
  #delivered = 0;
  readonly #progress = new EventEmitter().setMaxListeners(0);

  private constructor(
    private readonly epoch: number,
    private readonly entries: QueuedIterator<KvEntry>,
    private readonly onEntry: (key: string, value: Uint8Array) => void,
  ) {
    this.#read().catch((err: unknown) => log.error({ err }, 'could not read the state'));
  }

  static async open(buckets: StateBuckets, onEntry: Watch['onEntry']): Promise<Watch> {
    await buckets.ensure();
    const epoch = await buckets.state.epoch();
    const kv = await buckets.state.kv();
    return new Watch(epoch, await kv.watch({ include: KvWatchInclude.AllHistory }), onEntry);
  }

  /** Resolves `false` if the bucket was made anew, or the watch is stuck: that can happen unannounced. */
  async reaches({ epoch, revision }: Position): Promise<boolean> {
    if (epoch !== this.epoch) return false;
    while (this.#revision < revision) {
      const delivered = this.#delivered;
      await once(this.#progress, 'moved', { signal: AbortSignal.timeout(STALL_MS) }).catch(() => undefined);
      // A server can miscount what is pending for good, and then later writes come without ever closing a gap.
      const stuck = this.#delivered === delivered || delivered >= revision;
      if (stuck && this.#revision < revision) return false;
    }
    return true;
  }

  close(): void {
    this.entries.stop();
  }

  async #read(): Promise<void> {
    for await (const { key, value, revision, delta } of this.entries) {
      if (isEntryKey(key)) this.onEntry(key, value);
      else if (key === FILLED_KEY) this.filled = Buffer.from(value).toString() === String(this.epoch);
      this.#delivered = revision;
      // A skipped revision was overwritten by a later one, and counts as read only once that has come.
      if (revision === this.#revision + 1 || delta === 0) {
        this.#revision = revision;
        this.#progress.emit('moved');
      }
    }
  }
}
