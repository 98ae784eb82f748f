import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, type Json, JsonError, type JsonObject, parseJson, stringifyJson } from '#json';
import { InFlight } from '#service';
import { ReplyIdScanner } from './reply-id-scanner.ts';
import { type Answer, Failure, type Receiver, type Transport } from './transport.ts';

/** What one request may take. */
export interface Budget {
  bytes: number;
  depth: number;
  /** Without an answer or progress. */
  idleMs: number;
  totalMs: number;
}

interface Pending {
  budget: Budget;
  resolve(outcome: Answer | Failure): void;
  idleAt: number;
  endAt: number;
  answered: boolean;
  hangUp: (() => void) | undefined;
}

export interface RpcListener {
  notified(method: string): void;
  timedOut(id: number): void;
  lost(reason: string): void;
}

const SWEEP_MS = 100;
const LINGER_MS = 1000;

/** One JSON-RPC connection: matches replies to requests, and holds each request to its budget. */
export class Rpc implements Receiver {
  readonly transport: Transport;
  /** When the server last sent a message. */
  heardAt = 0;
  private readonly pending = new InFlight<Pending>();
  // Those of `pending` that may take more than the usual budget: a few handshakes and lists.
  private readonly generous = new Set<Pending>();
  private lastId = 0;
  private lostBecause: string | undefined;
  // One timer for all requests costs a call nothing but two numbers.
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();

  constructor(
    open: (receiver: Receiver) => Transport,
    private readonly usual: Budget,
    private readonly listener: RpcListener,
  ) {
    this.transport = open(this);
  }

  get maxBytes(): number {
    let most = this.usual.bytes;
    for (const { budget } of this.generous) most = Math.max(most, budget.bytes);
    return most;
  }

  /** `paramsFor` is given the request's id, which is also the progress token that restarts its idle time. */
  request(
    method: string,
    paramsFor: (id: number) => JsonObject,
    budget: Budget,
    headers?: Record<string, string>,
  ): Promise<Answer | Failure> {
    if (this.lostBecause) return Promise.resolve(new Failure('unsent', this.lostBecause));
    const id = ++this.lastId;
    const text = stringifyJson({ jsonrpc: '2.0', id, method, params: paramsFor(id) });
    const now = performance.now();
    return new Promise((resolve) => {
      const [idleAt, endAt] = [now + budget.idleMs, now + budget.totalMs];
      const pending: Pending = { budget, resolve, idleAt, endAt, answered: false, hangUp: undefined };
      this.pending.set(id, pending);
      if (budget.bytes > this.usual.bytes) this.generous.add(pending);
      pending.hangUp = this.transport.request({ id, text, maxBytes: budget.bytes, headers });
    });
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    return this.transport.notify(stringifyJson({ jsonrpc: '2.0', method, params }));
  }

  /** Resolves when no request with this budget is waiting. */
  async settled(budget: Budget): Promise<void> {
    while ([...this.pending].some(([, pending]) => pending.budget === budget)) await sleep(SWEEP_MS);
  }

  receive(text: string, bytes: number, depth = this.usual.depth): boolean {
    let message: Json;
    try {
      // The message is one level around its result.
      message = parseJson(text, depth + 1);
    } catch (error) {
      return this.receiveUnreadable(text, bytes, depth, error instanceof JsonError && error.kind === 'depth');
    }
    if (!isJsonObject(message) || message['jsonrpc'] !== '2.0') return false;
    const { id, method, params } = message;
    if (typeof method === 'string') {
      if (id === undefined) this.receiveNotification(method, params);
      else this.answer(id, method);
    } else if (typeof id === 'number') {
      this.receiveReply(id, message, bytes);
    } else {
      return false;
    }
    this.heardAt = performance.now();
    return true;
  }

  end(id: number, failure: Failure): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.forget(id, pending);
    pending.resolve(failure);
  }

  oversized(id: number): void {
    const limit = this.pending.get(id)?.budget.bytes;
    this.abandon(id, new Failure('oversized', `sent a reply over the limit of ${limit} bytes`));
  }

  lose(reason: string): void {
    if (this.lostBecause) return;
    this.lostBecause = reason;
    clearInterval(this.sweeper);
    for (const [id] of this.pending) this.abandon(id, new Failure('broken', reason));
    this.listener.lost(reason);
  }

  private receiveReply(id: number, { result, error }: JsonObject, bytes: number): void {
    const pending = this.pending.get(id);
    if (!pending || pending.answered) return;
    if (bytes > pending.budget.bytes) return this.oversized(id);
    const reply = error ? { error } : result === undefined ? undefined : { result };
    if (!reply) return this.abandon(id, new Failure('broken', 'sent a reply with no result'));
    pending.resolve({ reply, bytes });
    if (!pending.hangUp) return this.forget(id, pending);
    // Its stream should end by itself now, which keeps the connection. If it does not, the sweep hangs up.
    pending.answered = true;
    pending.endAt = performance.now() + LINGER_MS;
  }

  private receiveUnreadable(text: string, bytes: number, depth: number, tooDeep: boolean): boolean {
    // A log line that quotes a reply is not that reply.
    if (!text.startsWith('{')) return false;
    const id = new ReplyIdScanner().scan(Buffer.from(text));
    const pending = id === undefined ? undefined : this.pending.get(id);
    if (id === undefined || !pending) return false;
    if (!tooDeep) this.abandon(id, new Failure('broken', 'sent a reply that is not valid JSON'));
    else if (pending.budget.depth > depth) this.receive(text, bytes, pending.budget.depth);
    else this.abandon(id, new Failure('oversized', `sent a reply nested more than ${depth} levels deep`));
    return true;
  }

  private receiveNotification(method: string, params: Json | undefined): void {
    if (method !== 'notifications/progress') return this.listener.notified(method);
    const token = isJsonObject(params) ? params['progressToken'] : undefined;
    const pending = typeof token === 'number' ? this.pending.get(token) : undefined;
    if (pending) pending.idleAt = performance.now() + pending.budget.idleMs;
  }

  // Sampling, roots and elicitation would reach the agent without passing the policy.
  private answer(id: Json, method: string): void {
    const reply =
      method === 'ping' ? { result: {} } : { error: { code: -32601, message: 'Method not found' } };
    void this.transport.notify(stringifyJson({ jsonrpc: '2.0', id, ...reply }));
  }

  private sweep(): void {
    const now = performance.now();
    for (const [id, { budget, idleAt, endAt, answered }] of this.pending) {
      if (now < idleAt && now < endAt) continue;
      const reason =
        now < endAt
          ? `sent no answer or progress for ${budget.idleMs / 1000} s`
          : `did not finish within ${budget.totalMs / 1000} s`;
      this.abandon(id, new Failure('timeout', reason));
      if (!answered) this.listener.timedOut(id);
    }
  }

  private abandon(id: number, failure: Failure): void {
    const hangUp = this.pending.get(id)?.hangUp;
    this.end(id, failure);
    hangUp?.();
  }

  private forget(id: number, pending: Pending): void {
    this.pending.delete(id);
    this.generous.delete(pending);
  }
}
