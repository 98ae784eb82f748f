import { Injectable } from '@nestjs/common';
import { createEvent, sessionFields } from '#events';
import { type Refusal, tooOften } from '#refusal';
import { scopedId } from '#state';
import { EventQueue } from '../../../audit/event-queue.ts';
import type { Session } from '../../../state/gateway-view.ts';

const WINDOW_MS = 10_000;
const STORED_PER_WINDOW = 1000;

interface Tally {
  session: Session;
  endsAt: number;
  stored: number;
  turnedAway?: { code: number; count: number };
}

/** Keeps an agent that is stuck in a loop of refused calls from filling the audit trail. Each replica counts alone. */
@Injectable()
export class RefusalThrottle {
  readonly #tallies = new Map<string, Tally>();
  readonly #timer = setInterval(() => this.#endWindows(performance.now()), 250).unref();

  constructor(private readonly queue: EventQueue) {}

  /** For a refusal that was stored. An outage is not the agent's doing. */
  note(session: Session, refusal: Refusal): void {
    if (refusal.name === 'UNAVAILABLE') return;
    const tally = this.#tallyOf(session) ?? { session, endsAt: performance.now() + WINDOW_MS, stored: 0 };
    if (tally.stored++ === 0) this.#tallies.set(scopedId(session.workspace, session.id), tally);
  }

  /** Refuses and counts a call of a session that is flooding. */
  reject(session: Session): Refusal | undefined {
    const tally = this.#tallies.size > 0 ? this.#tallyOf(session) : undefined;
    if (!tally || tally.stored < STORED_PER_WINDOW) return undefined;
    const seconds = Math.max(1, Math.ceil((tally.endsAt - performance.now()) / 1000));
    const refusal = tooOften('Too many calls of this session were refused.', seconds);
    (tally.turnedAway ??= { code: refusal.code, count: 0 }).count++;
    return refusal;
  }

  onApplicationShutdown(): void {
    clearInterval(this.#timer);
    this.#endWindows(Infinity);
  }

  #tallyOf({ workspace, id }: Session): Tally | undefined {
    return this.#tallies.get(scopedId(workspace, id));
  }

  // The map is in the order in which its windows end.
  #endWindows(now: number): void {
    for (const [key, { session, endsAt, turnedAway }] of this.#tallies) {
      if (endsAt > now) return;
      this.#tallies.delete(key);
      if (!turnedAway) continue;
      const reason = 'Counted, not stored one by one.';
      this.queue.add(
        createEvent({
          type: 'PolicyViolationBlocked',
          ...sessionFields(session),
          verdict: 'deny',
          ...turnedAway,
          reason,
        }),
      );
    }
  }
}
