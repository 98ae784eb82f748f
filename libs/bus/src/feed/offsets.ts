import { Bucket } from '../bucket.ts';
import type { Bus } from '../bus.ts';
import { firstAfter, type StreamPosition } from '../reader.ts';
import { type Feed, FEEDS } from './feeds.ts';

export interface Offset {
  /** The last message that was fully processed. */
  position?: StreamPosition;
  revision: number;
}

/** How far each partition of each feed has been read. */
export class Offsets {
  readonly #bucket: Bucket;

  constructor(private readonly bus: Bus) {
    this.#bucket = new Bucket(bus, 'callward_bookmarks');
  }

  async read({ name }: Feed, partition: number): Promise<Offset> {
    await this.#bucket.ensure();
    const entry = await (await this.#bucket.kv()).get(`${name}.${partition}`);
    return { position: entry?.length ? entry.json() : undefined, revision: entry?.revision ?? 0 };
  }

  /** Throws if another reader has written the offset since `revision`. */
  async write({ name }: Feed, partition: number, { position, revision }: Offset): Promise<Offset> {
    const value = position ? JSON.stringify(position) : '';
    const kv = await this.#bucket.kv();
    return { position, revision: await kv.put(`${name}.${partition}`, value, { previousSeq: revision }) };
  }

  /** The oldest message that a feed has yet to process, whether or not its service has ever run. */
  async firstUnread(feed: Feed): Promise<StreamPosition | undefined> {
    let oldest: StreamPosition | undefined;
    for (const [partition, subject] of feed.partitions.entries()) {
      const next = await firstAfter(this.bus.link, (await this.read(feed, partition)).position, subject);
      if (next && next.seq < (oldest?.seq ?? Infinity)) oldest = next;
    }
    return oldest;
  }

  /** The number of the oldest message that any of the feeds has yet to process. */
  async oldestNeeded(feeds = FEEDS): Promise<number> {
    const unread = await Promise.all(feeds.map((feed) => this.firstUnread(feed)));
    return Math.min(...unread.map((first) => first?.seq ?? Infinity));
  }
}
