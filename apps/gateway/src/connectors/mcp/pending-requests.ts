import type { Json, JsonObject } from '#json';
import { InFlight } from '#runtime';
import type { Cancellation } from '../cancellation.ts';
import { type Answer, CANCELLED, Failure, type Reply } from './transport.ts';

const SWEEP_MS = 100;
const LINGER_MS = 1000;

/** What one request may take. */
export interface Budget {
  bytes: number;
  depth: number;
  /** Without an answer or progress. */
  idleMs: number;
  totalMs: number;
}

/** Whoever waits for a request, and takes the server's other messages about it. */
export interface RequestListener {
  readonly cancellation: Cancellation;
  tell(method: string, params: JsonObject): void;
  ask?(method: string, params: JsonObject): Promise<Reply>;
}

export interface Pending {
  requestListener: RequestListener | undefined;
  /** How many of the server's questions wait for the client. Meanwhile the server is not idle. */
  asking: number;
  budget: Budget;
  resolve(outcome: Answer | Failure): void;
  idleAt: number;
  endAt: number;
  answered: boolean;
  hangUp: (() => void) | undefined;
}

/** The requests of one connection that are not over yet, each held to its budget. */
export class PendingRequests {
  private readonly all = new InFlight<Pending>();
  // Those that may take more than the usual budget: a few handshakes and lists.
  private readonly generous = new Set<Pending>();
  // One timer for all requests costs a call nothing but two numbers.
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();

  constructor(
    private readonly usual: Budget,
    private readonly givenUp: (id: number, reason: string) => void,
  ) {}

  get maxBytes(): number {
    let most = this.usual.bytes;
    for (const { budget } of this.generous) most = Math.max(most, budget.bytes);
    return most;
  }

  /** Whether no request with the usual budget, which is to say no call, is waiting. */
  get isIdle(): boolean {
    return !this.latestCall();
  }

  add(
    id: number,
    budget: Budget,
    requestListener: RequestListener | undefined,
    resolve: Pending['resolve'],
  ): Pending {
    const now = performance.now();
    const pending: Pending = {
      requestListener,
      asking: 0,
      budget,
      resolve,
      idleAt: now + budget.idleMs,
      endAt: now + budget.totalMs,
      answered: false,
      hangUp: undefined,
    };
    if (requestListener) requestListener.cancellation.onCancel = () => this.cancel(id);
    this.all.set(id, pending);
    if (budget.bytes > this.usual.bytes) this.generous.add(pending);
    return pending;
  }

  get(id: number): Pending | undefined {
    return this.all.get(id);
  }

  /** The request with this id, if it still lacks its answer. */
  waiting(id: Json | undefined): Pending | undefined {
    const pending = typeof id === 'number' ? this.all.get(id) : undefined;
    return pending?.answered === false ? pending : undefined;
  }

  latestCall(): Pending | undefined {
    return [...this.all].findLast(([, { budget, answered }]) => budget === this.usual && !answered)?.[1];
  }

  answer(id: number, pending: Pending, answer: Answer): void {
    pending.resolve(answer);
    if (!pending.hangUp) return this.forget(id, pending);
    // Its stream should end by itself now, which keeps the connection. If it does not, the sweep hangs up.
    pending.answered = true;
    pending.endAt = performance.now() + LINGER_MS;
  }

  /** Fails a request, unless it has been answered. */
  end(id: number, failure: Failure): void {
    const pending = this.all.get(id);
    if (!pending) return;
    this.forget(id, pending);
    pending.resolve(failure);
  }

  /** The same, and hangs up on its stream. */
  abandon(id: number, failure: Failure): void {
    const hangUp = this.all.get(id)?.hangUp;
    this.end(id, failure);
    hangUp?.();
  }

  close(failure: Failure): void {
    clearInterval(this.sweeper);
    for (const [id] of this.all) this.abandon(id, failure);
  }

  private sweep(): void {
    const now = performance.now();
    for (const [id, { budget, idleAt, endAt, answered, asking }] of this.all) {
      if ((now < idleAt || asking > 0) && now < endAt) continue;
      const reason =
        now < endAt
          ? `sent no answer or progress for ${budget.idleMs / 1000} s`
          : `did not finish within ${budget.totalMs / 1000} s`;
      this.abandon(id, new Failure('timeout', reason));
      if (!answered) this.givenUp(id, 'timed out');
    }
  }

  private cancel(id: number): void {
    if (!this.waiting(id)) return;
    this.abandon(id, CANCELLED);
    this.givenUp(id, 'cancelled');
  }

  private forget(id: number, pending: Pending): void {
    this.all.delete(id);
    this.generous.delete(pending);
  }
}
