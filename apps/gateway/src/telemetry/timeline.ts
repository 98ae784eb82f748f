import type { IncomingHttpHeaders } from 'node:http';
import type { AuditEvent } from '#events';
import { isJsonObject, type Json } from '#json';
import { Refusal } from '#refusal';
import { type OpenSpan, openSpan } from '#runtime/telemetry';
import { calls, overheadSeconds, stepSeconds, UPSTREAM } from './call-metrics.ts';
import { callEnding, type Destination, dispatchEnding } from './spans.ts';

type Step = 'identify' | 'decide' | 'claim' | 'record' | 'hold' | 'present';

/** When an endpoint had read a request, and the trace that its headers name. */
export interface Arrival {
  at: number;
  traceparent: unknown;
}

export function arrivalOf({ traceparent }: IncomingHttpHeaders): Arrival {
  return { at: performance.now(), traceparent };
}

/** One call, for the metrics and the traces. A step begins where the one before it ended. */
export class Timeline {
  readonly #span: OpenSpan | undefined;
  #markedAt: number;
  #ownMs = 0;
  #decided?: AuditEvent;
  #destination?: Destination;
  #dispatch?: OpenSpan;

  /** Only a caller that has been identified gets one, so a stranger makes no span. `meta` is the request's `_meta`. */
  constructor(
    private readonly door: string,
    arrival: Arrival | undefined,
    meta?: Json,
    within?: Timeline,
  ) {
    const at = (this.#markedAt = arrival?.at ?? performance.now());
    const named = isJsonObject(meta) ? meta['traceparent'] : undefined;
    this.#span = within ? within.#span?.part(door, at) : openSpan(door, at, named, arrival?.traceparent);
    if (arrival) this.mark('identify');
  }

  /** The step has just ended. */
  mark(step: Step): void {
    const from = this.#markedAt;
    const ms = this.#lap();
    if (step !== 'hold') this.#ownMs += ms;
    stepSeconds(this.door, step).observe(ms / 1000);
    this.#span?.part(step, from).end(this.#markedAt);
  }

  recorded(decided: AuditEvent): void {
    this.#decided = decided;
    this.mark('record');
  }

  /** Answers with the `traceparent` to send along, if traces are on. */
  depart(destination: Destination): string | undefined {
    this.#destination = destination;
    this.#dispatch = this.#span?.part('dispatch', this.#markedAt, 'request');
    return this.#dispatch?.traceparent;
  }

  /** The connector or provider has answered, or never will. */
  returned(status: NonNullable<AuditEvent['status']>): void {
    const destination = this.#destination;
    if (!destination) return;
    UPSTREAM[destination.kind](destination.name, status).observe(this.#lap() / 1000);
    this.#dispatch?.end(this.#markedAt, dispatchEnding(destination, status));
  }

  /** For a call in the reply to this request. */
  inner(): Timeline {
    return new Timeline('llm-reply', undefined, undefined, this);
  }

  /** Takes what the agent gets, and hands it back. */
  end<Answer>(answer: Answer): Answer {
    const code = answer instanceof Refusal ? answer.code : 0;
    calls(this.door, this.#decided?.verdict ?? 'deny', code).add();
    overheadSeconds(this.door).observe(this.#ownMs / 1000);
    this.#span?.end(performance.now(), callEnding(this.door, this.#decided, this.#destination, code));
    return answer;
  }

  #lap(): number {
    const from = this.#markedAt;
    return (this.#markedAt = performance.now()) - from;
  }
}
