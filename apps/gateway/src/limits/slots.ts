import { hash } from 'node:crypto';
import { DiscardPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { Bus, ensureStream, nextMessage, Publisher } from '#bus';
import type { RateLimit } from '#policy';
import type { GiveBack } from '../pipeline/claim.ts';

type Window = Pick<RateLimit, 'calls' | 'per_seconds'>;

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

  /** Takes a slot of the counter, or answers the seconds until one is free. */
  async take(window: Window, counter: string): Promise<GiveBack | number> {
    const { link } = this.bus;
    const subject = subjectOf(window, hash('sha256', counter, 'base64url'));
    let seq = await this.publisher.append(subject, '');
    if (seq === 'no_stream') {
      await this.#createStream(window);
      seq = await this.publisher.append(subject, '');
    }
    if (seq === 'subject_full') return this.#secondsUntilFree(window, subject);
    if (typeof seq !== 'number') throw new Error(`a write to ${streamOf(window)} was ${seq}`);
    // On the same connection only: to a NATS that was rebuilt, the number means another call's slot.
    return () => link.jsm.streams.deleteMessage(streamOf(window), seq, false);
  }

  async #secondsUntilFree(window: Window, subject: string): Promise<number> {
    const oldest = await nextMessage(this.bus.link, streamOf(window), subject, 1);
    const age = oldest ? Math.max(0, Date.now() - oldest.time.getTime()) / 1000 : Infinity;
    return Math.max(1, Math.ceil(window.per_seconds - age));
  }

  #createStream(window: Window) {
    return ensureStream(this.bus.link, {
      name: streamOf(window),
      subjects: [subjectOf(window, '*')],
      max_age: nanos(window.per_seconds * 1000),
      max_msgs_per_subject: window.calls,
      discard: DiscardPolicy.New,
      discard_new_per_subject: true,
    });
  }
}

function streamOf({ calls, per_seconds }: Window): string {
  return `CALLWARD_RATE_${calls}_${per_seconds}`;
}

function subjectOf({ calls, per_seconds }: Window, counter: string): string {
  return `callward.rate.${calls}.${per_seconds}.${counter}`;
}
