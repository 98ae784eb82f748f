import { Injectable } from '@nestjs/common';
import { Publisher } from '#bus';
import { type AuditEvent, subjectOf } from '#events';
import { log, repeat } from '#runtime';
import { counter } from '#runtime/telemetry';

const SEND_EVERY_MS = 25;
const MESSAGE_CHARS = 100_000;
const MAX_UNSENT_MESSAGES = 500;

const droppedMessages = counter({
  name: 'callward_dropped_event_batches_total',
  help: 'Batches of outcomes and rejections that were given up while NATS took none.',
})();

interface Message {
  subject: string;
  text: string;
}

/**
 * Events that no call waits for. They travel many to a message, which is sent again until it is stored: readers
 * skip an event whose id they have seen.
 */
@Injectable()
export class EventQueue {
  readonly #filling = new Map<string, Message>();
  readonly #unsent: Message[] = [];
  #dropped = 0;
  /** Set while there is nothing to send. */
  #wake?: () => void;
  readonly #sending = repeat('sending events', SEND_EVERY_MS, async () => {
    if (this.#filling.size > 0 || this.#unsent.length > 0) return this.#send();
    await new Promise<void>((resolve) => (this.#wake = resolve));
    this.#wake = undefined;
  });

  constructor(private readonly publisher: Publisher) {}

  add(event: AuditEvent): void {
    const subject = subjectOf(event);
    const message = this.#filling.get(subject) ?? { subject, text: '' };
    this.#filling.set(subject, message);
    message.text += `${JSON.stringify(event)}\n`;
    if (message.text.length > MESSAGE_CHARS) this.#seal(message);
    this.#wake?.();
  }

  async onApplicationShutdown(): Promise<void> {
    this.#wake?.();
    await this.#sending.stop();
    await this.#send().catch((err: unknown) => log.error({ err }, 'stopped with events unsent'));
  }

  #seal(message: Message): void {
    this.#filling.delete(message.subject);
    if (this.#unsent.length < MAX_UNSENT_MESSAGES) return void this.#unsent.push(message);
    this.#dropped++;
    droppedMessages.add();
  }

  async #send(): Promise<void> {
    // While NATS refuses, the messages go on filling, so that the bound counts full ones.
    if (this.#unsent.length > 0) await this.#sendSealed();
    for (const message of this.#filling.values()) this.#seal(message);
    if (this.#unsent.length > 0) await this.#sendSealed();
    if (this.#dropped > 0) log.error({ messages: this.#dropped }, 'dropped outcomes while NATS took none');
    this.#dropped = 0;
  }

  // One at a time keeps their order, and asks little of a stream that is refusing.
  async #sendSealed(): Promise<void> {
    for (let next; (next = this.#unsent[0]); this.#unsent.shift()) {
      const result = await this.publisher.publish(next.subject, next.text);
      if (result !== 'stored') throw new Error('the event stream takes no events');
    }
  }
}
