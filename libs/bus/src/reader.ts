import { AckPolicy, type Consumer, DeliverPolicy, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Link } from './bus.ts';
import { ensureEventStream, EVENT_STREAM } from './streams.ts';

const WAIT_MS = 1000;
const MAX_MESSAGES = 2000;

/** A message of the event stream. The time tells it from one that took its number after NATS lost data. */
export interface StreamPosition {
  seq: number;
  time: number;
}

export interface Batch {
  messages: string[];
  /** One for each message. */
  positions: StreamPosition[];
  last: StreamPosition;
  /** Whether more was already waiting behind it. */
  full: boolean;
}

/**
 * Reads the event stream in order and without a gap, or throws. It acknowledges nothing: its user stores the
 * position with what it made of the events, and opens the next reader there.
 */
export class EventReader {
  #delivered = 0;

  private constructor(
    private readonly consumer: Consumer,
    /** How many messages were there to read when it was opened, or last came back with none. */
    public waiting: number,
  ) {}

  /** Starts behind `position`; or, if the stream no longer holds that very message, at the beginning. */
  static async open(
    link: Link,
    position: StreamPosition | undefined,
    subject?: string,
  ): Promise<EventReader> {
    await ensureEventStream(link);
    const start = position && (await streamHolds(link, position)) ? position.seq + 1 : 1;
    const info = await link.jsm.consumers.add(EVENT_STREAM, {
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: start,
      filter_subject: subject,
      ack_policy: AckPolicy.None,
      inactive_threshold: nanos(30_000),
      mem_storage: true,
      num_replicas: 1,
    });
    return new EventReader(link.js.consumers.getConsumerFromInfo(info), info.num_pending);
  }

  /** Waits up to a second for one message, then takes those that were waiting behind it. */
  async next(): Promise<Batch | undefined> {
    const first = await this.consumer.next({ expires: WAIT_MS });
    if (!first) return this.#checkNothingWasMissed();
    const messages = [this.#take(first)];
    let last = positionOf(first);
    const positions = [last];
    const waiting = Math.min(first.info.pending, MAX_MESSAGES);
    if (waiting > 0) {
      for await (const message of await this.consumer.fetch({ max_messages: waiting, expires: WAIT_MS })) {
        messages.push(this.#take(message));
        positions.push((last = positionOf(message)));
      }
    }
    return { messages, positions, last, full: waiting === MAX_MESSAGES };
  }

  async close(): Promise<void> {
    await this.consumer.delete().catch(() => undefined);
  }

  #take(message: JsMsg): string {
    if (message.info.deliverySequence !== ++this.#delivered) throw new Error('a message was lost on the way');
    return message.string();
  }

  async #checkNothingWasMissed(): Promise<undefined> {
    const { delivered, num_pending } = await this.consumer.info();
    this.waiting = num_pending;
    if (delivered.consumer_seq !== this.#delivered) throw new Error('a message was lost on the way');
  }
}

function positionOf({ seq, time }: JsMsg): StreamPosition {
  return { seq, time: time.getTime() };
}

export async function streamHolds({ jsm }: Link, { seq, time }: StreamPosition): Promise<boolean> {
  const message = await jsm.streams.getMessage(EVENT_STREAM, { seq });
  return message?.time.getTime() === time;
}
