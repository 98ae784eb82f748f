import { Injectable } from '@nestjs/common';
import { createEvent, DEFAULT_WORKSPACE, type EventFields, type NamedSession, sessionFields } from '#events';
import type { Refusal } from '#refusal';
import type { RecordedRequest } from './recorded-request.ts';
import { calls } from '../telemetry/call-metrics.ts';
import { EventQueue } from './event-queue.ts';

const WINDOW_MS = 10_000;
const STORED_PER_WINDOW = 50;

/** A refusal from the checks of identity, with the session that its token names, if that token is ours. */
export class Rejection {
  constructor(
    readonly refusal: Refusal,
    readonly session?: NamedSession,
    readonly evidence?: RecordedRequest['evidence'],
  ) {}
}

/** Records refused envelopes and attestations. Anyone can send one, so past a budget they are counted and not stored singly. */
@Injectable()
export class Rejections {
  readonly #tallies = new Map<string, { fields: EventFields; seen: number }>();
  readonly #timer = setInterval(() => this.#endWindow(), WINDOW_MS).unref();

  constructor(private readonly queue: EventQueue) {}

  /** For a call that does not come as far as the pipeline, which counts the others. */
  record(rejection: Rejection): Refusal {
    calls(rejection.evidence?.door ?? '', 'deny', rejection.refusal.code).add();
    return this.store(rejection);
  }

  store({ refusal, session, evidence }: Rejection): Refusal {
    if (refusal.name === 'UNAVAILABLE') return refusal;
    const workspace = session?.workspace ?? DEFAULT_WORKSPACE;
    const fields = { type: 'EnvelopeRejected', workspace, verdict: 'deny', code: refusal.code } as const;
    // What a session really signed has a budget of its own, so that a flood of junk cannot hide a replay.
    const signer = evidence?.signature && session?.id;
    const caller = { ...(session && sessionFields(session)), ...evidence };
    this.tally({ ...fields, session_id: signer }, { ...caller, reason: refusal.message });
    return refusal;
  }

  /** Events with equal `fields` share a budget. `details` are only in those that are stored singly. */
  tally(fields: EventFields, details: Partial<EventFields>): void {
    const key = JSON.stringify(fields);
    const tally = this.#tallies.get(key) ?? { fields, seen: 0 };
    this.#tallies.set(key, tally);
    if (++tally.seen <= STORED_PER_WINDOW) this.queue.add(createEvent({ ...fields, ...details }));
  }

  onApplicationShutdown(): void {
    clearInterval(this.#timer);
    this.#endWindow();
  }

  #endWindow(): void {
    for (const { fields, seen } of this.#tallies.values()) {
      const count = seen - STORED_PER_WINDOW;
      if (count > 0)
        this.queue.add(createEvent({ ...fields, count, reason: 'Counted, not stored one by one.' }));
    }
    this.#tallies.clear();
  }
}
