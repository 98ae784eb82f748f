import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus, ensureStream, nextMessage, Publisher, rateStream, rateSubject, type RateWindow } from '#bus';
import type { Rollback } from '../../permit.ts';

/**
 * Sliding windows, kept by NATS on its own clock. A slot is a message, in a stream that holds at most `calls` of
 * them on each subject and drops each after `per_seconds`. So a counter that is not used leaves nothing behind.
 */
@Injectable()
export class Slots {
  constructor(
    private readonly bus: Bus,
    private readonly publisher: Publisher,
  ) {}

  /** Takes a slot of the counter, or returns the seconds until one is free. */
  async take(window: RateWindow, counter: string): Promise<Rollback | number> {
    const { link } = this.bus;
    const subject = rateSubject(window, hash('sha256', counter, 'base64url'));
    let seq = await this.publisher.append(subject, '');
    if (seq === 'no_stream') {
      await ensureStream(link, rateStream(window));
      seq = await this.publisher.append(subject, '');
    }
    if (seq === 'subject_full') return this.#secondsUntilFree(window, subject);
    if (typeof seq !== 'number') throw new Error(`a write to ${rateStream(window).name} was ${seq}`);
    // Only on the same connection: if NATS was rebuilt, this sequence number belongs to another call's slot.
    return () => link.jsm.streams.deleteMessage(rateStream(window).name, seq, false);
  }

  async #secondsUntilFree(window: RateWindow, subject: string): Promise<number> {
    const oldest = await nextMessage(this.bus.link, rateStream(window).name, subject, 1);
    const age = oldest ? Math.max(0, Date.now() - oldest.time.getTime()) / 1000 : Infinity;
    return Math.max(1, Math.ceil(window.per_seconds - age));
  }
}
