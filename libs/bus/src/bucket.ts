import { JetStreamApiCodes } from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import type { Bus, Link } from './bus.ts';
import { type BucketName, bucketStream } from './layout.ts';
import { ensureStream, epochOf, isApiError } from './streams.ts';

/** A KV bucket that keeps the last value of each key, and is read from its leader alone. */
export class Bucket {
  readonly stream: string;
  /** How long an entry lasts after it was written. */
  readonly keptMs: number;
  #bound?: { link: Link; kv: Promise<KV> };

  constructor(
    readonly bus: Bus,
    private readonly name: BucketName,
  ) {
    const { name: stream, max_age = Infinity } = bucketStream(name);
    this.stream = stream;
    this.keptMs = max_age / 1e6;
  }

  async ensure(): Promise<void> {
    await ensureStream(this.bus.link, bucketStream(this.name));
  }

  kv(): Promise<KV> {
    const { link } = this.bus;
    if (this.#bound?.link !== link) {
      this.#bound = { link, kv: new Kvm(link.js).open(this.name, { allow_direct: false }) };
    }
    return this.#bound.kv;
  }

  async epoch(): Promise<number> {
    return epochOf(await this.bus.link.jsm.streams.info(this.stream));
  }

  /** Stays the same only while no key is written. Undefined if the bucket is empty, or does not answer. */
  async version(): Promise<string | undefined> {
    const last = await this.bus.link.jsm.streams
      .getMessage(this.stream, { last_by_subj: '>' })
      .catch(() => null);
    return last ? `${last.seq} ${last.timestamp}` : undefined;
  }

  /** Answers the revision of the write. */
  async put(key: string, value: Uint8Array | string): Promise<number> {
    return (await this.kv()).put(key, value);
  }

  /** Writes only if the key is still at `revision` (0: has no value), and says whether it did. */
  async compareAndSet(key: string, value: Uint8Array | string, revision: number): Promise<boolean> {
    try {
      await (await this.kv()).put(key, value, { previousSeq: revision });
      return true;
    } catch (error) {
      const { StreamWrongLastSequence, StreamWrongLastSequenceUnknown } = JetStreamApiCodes;
      if (isApiError(error, StreamWrongLastSequence) || isApiError(error, StreamWrongLastSequenceUnknown)) {
        return false;
      }
      throw error;
    }
  }

  /** One request, so it suits small buckets. On a cluster the answer may be outdated: `listing` says as of when. */
  async keys(): Promise<string[]> {
    return (await this.listing()).keys;
  }

  async listing(): Promise<{ keys: string[]; revision: number }> {
    const { state } = await this.bus.link.jsm.streams.info(this.stream, { subjects_filter: '>' });
    const keys = Object.keys(state.subjects ?? {}).map((subject) => subject.slice(this.subject('').length));
    return { keys, revision: state.last_seq };
  }

  /** Removes a key without a trace: watchers are not told. */
  async erase(key: string): Promise<void> {
    await this.bus.link.jsm.streams.purge(this.stream, { filter: this.subject(key) });
  }

  subject(key: string): string {
    return `$KV.${this.name}.${key}`;
  }
}
