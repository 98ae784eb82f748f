import { Injectable } from '@nestjs/common';
import { createEvent, sessionFields } from '#events';
import { type Refusal, tooOften } from '#refusal';
import { scopedId } from '#state';
import { EventQueue } from '../../../audit/event-queue.ts';
import type { Session } from '../../../state/gateway-view.ts';

const WINDOW_MS = 10_000;
const STORED_PER_WINDOW = 1000;

interface RefusalCount {
  session: Session;
  endsAt: number;
  stored: number;
  throttled?: { code: number; count: number };
}

/** Keeps an agent that is stuck in a loop of refused calls from filling the audit trail. Each replica counts alone. */
@Injectable()
export class RefusalThrottle {
  readonly #bySession = new Map<string, RefusalCount>();
  readonly #timer = setInterval(() => this.#endWindows(performance.now()), 250).unref();

  constructor(private readonly queue: EventQueue) {}

  /** Counts a refusal that was recorded, unless an outage caused it. */
  note(session: Session, refusal: Refusal): void {
    if (refusal.name === 'UNAVAILABLE') return;
    const counts = this.#countsOf(session) ?? { session, endsAt: performance.now() + WINDOW_MS, stored: 0 };
    if (counts.stored++ === 0) this.#bySession.set(scopedId(session.workspace, session.id), counts);
  }

  /** Refuses and counts a call of a session that is flooding. */
  reject(session: Session): Refusal | undefined {
    const counts = this.#bySession.size > 0 ? this.#countsOf(session) : undefined;
    if (!counts || counts.stored < STORED_PER_WINDOW) return undefined;
    const seconds = Math.max(1, Math.ceil((counts.endsAt - performance.now()) / 1000));
    const refusal = tooOften('Too many calls of this session were refused.', seconds);
    (counts.throttled ??= { code: refusal.code, count: 0 }).count++;
    return refusal;
  }

  onApplicationShutdown(): void {
    clearInterval(this.#timer);
    this.#endWindows(Infinity);
  }

  #countsOf({ workspace, id }: Session): RefusalCount | undefined {
    return this.#bySession.get(scopedId(workspace, id));
  }

  // The map is in the order in which its windows end.
  #endWindows(now: number): void {
    for (const [key, { session, endsAt, throttled }] of this.#bySession) {
      if (endsAt > now) return;
      this.#bySession.delete(key);
      if (!throttled) continue;
      const reason = 'Counted, not stored one by one.';
      this.queue.add(
        createEvent({
          type: 'PolicyViolationBlocked',
          ...sessionFields(session),
          verdict: 'deny',
          ...throttled,
          reason,
        }),
      );
    }
  }
}
