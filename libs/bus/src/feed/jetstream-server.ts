import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { lastValueFrom } from 'rxjs';
import { pause, repeat, type Repeating } from '#runtime';
import { Bucket } from '../bucket.ts';
import type { Bus } from '../bus.ts';
import { Offsets } from './offsets.ts';
import type { Feed } from './feeds.ts';
import { type FeedHandler, Partition } from './partition.ts';

const HEARTBEAT_MS = 750;

/**
 * Nest's transport for a feed: the handler of `@EventPattern(feed.name)` gets batches of `FeedEvent` as its
 * payload, and their `Partition` as its context. The instances that are alive divide the partitions among them.
 */
export class JetStreamServer extends Server implements CustomTransportStrategy {
  override propagatesEventHandlerErrors = true;
  readonly #id = crypto.randomUUID();
  readonly #members: Bucket;
  readonly #offsets: Offsets;
  readonly #reading = new Map<number, Repeating>();
  #assigning?: Repeating;

  constructor(
    private readonly bus: Bus,
    private readonly feed: Feed,
  ) {
    super();
    this.#members = new Bucket(bus, `callward_readers_${feed.name}`);
    this.#offsets = new Offsets(bus);
  }

  listen(started: (error?: unknown) => void): void {
    const handler = this.getHandlerByPattern(this.feed.name);
    if (!handler) return started(new Error(`nothing handles the feed "${this.feed.name}"`));
    // A handler's failure is in the Observable that it answers with.
    const handle: FeedHandler = async (events, partition) =>
      lastValueFrom(this.transformToObservable(await handler(events, partition)), { defaultValue: null });
    this.#assigning = repeat('sharing the partitions', 50, async (stopped) => {
      await this.#assignPartitions(handle);
      await pause(HEARTBEAT_MS, stopped);
    });
    started();
  }

  async close(): Promise<void> {
    await this.#assigning?.stop();
    await Promise.all([...this.#reading.values()].map((reading) => reading.stop()));
    await this.#members.erase(this.#id).catch(() => undefined);
  }

  on(): never {
    throw new Error('this transport has no events of its own: listen to the Bus');
  }

  unwrap<T>(): T {
    return this.bus as T;
  }

  async #assignPartitions(handle: FeedHandler): Promise<void> {
    await this.#members.put(this.#id, '').catch(async () => {
      await this.#members.ensure();
      await this.#members.put(this.#id, '');
    });
    const members = (await this.#members.keys()).sort();
    for (const number of this.feed.partitions.keys()) {
      const reading = this.#reading.get(number);
      const isMine = members[number % members.length] === this.#id;
      if (isMine && !reading) {
        const job = `reading ${this.feed.partitions[number]}`;
        this.#reading.set(
          number,
          repeat(job, 250, (stopped) => this.#read(number, handle, stopped)),
        );
      } else if (!isMine && reading) {
        this.#reading.delete(number);
        void reading.stop();
      }
    }
  }

  async #read(number: number, handle: FeedHandler, stopped: AbortSignal): Promise<void> {
    const offset = await this.#offsets.read(this.feed, number);
    await new Partition(this.#offsets, this.feed, number, offset).read(this.bus, handle, stopped);
  }
}
