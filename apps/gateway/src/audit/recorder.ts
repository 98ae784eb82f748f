import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Bus, ensureEventStream, epochOf, isFull, Publisher, type PublishResult } from '#bus';
import { type AuditEvent, partitionSubject, SPENT_ENVELOPE_SUBJECT, subjectOf } from '#events';
import { Refusal } from '#refusal';
import { pause, repeat } from '#runtime';
import type { RecordedRequest } from './recorded-request.ts';
import { LiveState } from '../state/live-state.ts';
import { Payloads } from './payloads.ts';
import { Rejection, Rejections } from './rejections.ts';

const STREAM_FULL = 'the event stream is full';

const REPLAYED = new Refusal('TOKEN_EXPIRED', 'This envelope was already used. Sign each call anew.', {
  reason: 'replayed',
});
export const NOT_STORED = new Refusal(
  'UNAVAILABLE',
  'The call could not be recorded, so nothing ran. Try again shortly.',
);
const HISTORY_LOST = new Refusal(
  'UNAVAILABLE',
  'The gateway cannot yet tell a new envelope from a replay, and nothing ran. Try again in a minute.',
);

/** The refusal of a call whose decision may have been stored all the same. */
export const NOT_ACKNOWLEDGED = new Refusal('UNAVAILABLE', NOT_STORED.message);

/** Stores a decision and uses up its envelope, in one round trip: the envelope's digest is the message's id. */
@Injectable()
export class Recorder {
  /** How many calls wait for JetStream's answer. */
  waiting = 0;
  #streamMadeAt?: number;
  #isStreamFull = false;
  readonly #watching;
  readonly #claimedFor = new LRUCache<string, true>({ max: 20_000 });

  constructor(
    bus: Bus,
    private readonly publisher: Publisher,
    private readonly rejections: Rejections,
    private readonly payloads: Payloads,
    private readonly state: LiveState,
  ) {
    bus.on('down', () => (this.#streamMadeAt = undefined));
    this.#watching = repeat('checking the event stream', 50, async (stopped) => {
      const stream = await ensureEventStream(bus.link);
      this.#streamMadeAt = epochOf(stream);
      this.#isStreamFull = isFull(stream);
      await pause(500, stopped);
      if (this.#isStreamFull) throw new Error(STREAM_FULL);
    });
  }

  get notReadyReason(): string | undefined {
    if (this.#streamMadeAt === undefined) return 'the event stream does not answer';
    return this.#isStreamFull ? STREAM_FULL : undefined;
  }

  /** Answers nothing once JetStream has the event. Without an event, it only uses up the envelope. */
  async record(caller: RecordedRequest, event?: AuditEvent): Promise<Refusal | undefined> {
    if (!event && caller.onceId === undefined) return undefined;
    const refusal = this.#refusal(caller);
    if (refusal) return refusal;

    const published = this.#publish(caller, event);
    this.waiting++;
    const result = await published;
    this.waiting--;
    // The caller rechecks the state next, which needs the lease.
    const renewal = this.state.overdueRenewal();
    if (renewal) await renewal;
    switch (result) {
      case 'stored':
        return undefined;
      case 'duplicate':
        return this.#replayed(caller, event?.tool_name);
      case 'refused':
        return NOT_STORED;
      case 'unknown':
        return NOT_ACKNOWLEDGED;
    }
  }

  /** For a known caller whose request cannot be read. Its envelope is used up all the same. */
  async reject(caller: RecordedRequest, refusal: Refusal): Promise<Refusal> {
    const unrecorded = await this.record(caller);
    return unrecorded ?? this.rejections.record(new Rejection(refusal, caller.session, caller.evidence));
  }

  /** Uses up the envelope ahead of its decision, and says whether it was new. From then on it needs no id. */
  async useUp(caller: RecordedRequest): Promise<boolean> {
    if (caller.onceId === undefined) return true;
    if (this.#refusal(caller)) return false;
    const isNew = (await this.#publish(caller)) === 'stored';
    if (isNew) caller.onceId = undefined;
    return isNew;
  }

  /**
   * Asked before a call claims anything. A replay gives its claims back, but a stream of replays would keep them
   * from honest calls. So each replica lets one copy of an envelope come that far.
   */
  refuseCopy(caller: RecordedRequest, tool: string): Refusal | undefined {
    if (caller.onceId === undefined) return undefined;
    if (this.#claimedFor.has(caller.onceId)) return this.#replayed(caller, tool);
    this.#claimedFor.set(caller.onceId, true);
    return undefined;
  }

  onApplicationShutdown(): Promise<void> {
    return this.#watching.stop();
  }

  #publish(caller: RecordedRequest, decision?: AuditEvent): Promise<PublishResult> {
    const { onceId } = caller;
    if (!decision) return this.publisher.publish(SPENT_ENVELOPE_SUBJECT, '', onceId);
    const text = this.payloads.messageOf(decision, caller);
    // The matcher reads one decision from a message, and an id stands for one. Any others can travel together.
    if (decision.policy_id !== undefined)
      return this.publisher.publish(partitionSubject(decision.session_id ?? ''), text, onceId);
    return onceId === undefined
      ? this.publisher.publishLine(subjectOf(decision), text)
      : this.publisher.publish(subjectOf(decision), text, onceId);
  }

  #refusal({ session, validFrom }: RecordedRequest): Refusal | undefined {
    const madeAt = this.#streamMadeAt;
    if (madeAt === undefined) return NOT_STORED;
    // A stream that was made anew knows nothing of the envelopes that the old one took.
    return session.created_at < madeAt && validFrom < madeAt ? HISTORY_LOST : undefined;
  }

  #replayed({ session, evidence }: RecordedRequest, tool: string | undefined): Refusal {
    const named = { ...evidence, tool_name: tool };
    return this.rejections.store(new Rejection(REPLAYED, session, named));
  }
}
