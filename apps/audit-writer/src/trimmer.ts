import { Injectable } from '@nestjs/common';
import { Offsets, Bus, DUPLICATE_WINDOW_MS, EVENT_STREAM, streamHolds, type StreamPosition } from '#bus';

/** After a restart NATS remembers only the envelopes whose messages it still holds. The rest is for skew. */
const KEEP_MS = DUPLICATE_WINDOW_MS + 30_000;
const MARK_EVERY_MS = 5000;

/**
 * Removes from the stream what is in Postgres, too old to be replayed, and of no more use to the matcher or to
 * follow-up. Nothing else ever leaves it.
 */
@Injectable()
export class Trimmer {
  #marks: StreamPosition[] = [];

  constructor(private readonly bus: Bus) {}

  /** Everything up to `position` is in Postgres. */
  stored(position: StreamPosition): void {
    const before = this.#marks.at(-2);
    if (before && position.time - before.time < MARK_EVERY_MS) this.#marks.pop();
    this.#marks.push(position);
  }

  async trim(now = Date.now()): Promise<void> {
    const mark = this.#marks.findLast(({ time }) => time < now - KEEP_MS);
    if (!mark) return;
    const seq = Math.min(mark.seq, await new Offsets(this.bus).oldestNeeded());
    // NATS 2.9 reads "purge up to 1" as "purge everything".
    if (seq <= 1) return;
    const { link } = this.bus;
    // The mark's own message stays: it shows that the mark still means the same place.
    if (await streamHolds(link, mark)) await link.jsm.streams.purge(EVENT_STREAM, { seq });
    this.#marks = this.#marks.filter((each) => each.time > mark.time || (each === mark && seq < mark.seq));
  }
}
