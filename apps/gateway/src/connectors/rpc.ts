import { isJsonObject, type Json, JsonError, type JsonObject, parseJson, stringifyJson } from '#json';
import { InFlight } from '#service';
import type { Cancellation } from './cancellation.ts';
import { META, METHOD_NOT_FOUND } from './protocol.ts';
import { ReplyIdScanner } from './reply-id-scanner.ts';
import {
  type Answer,
  CANCELLED,
  Failure,
  type Receiver,
  type Reply,
  type Request,
  type Transport,
} from './transport.ts';

/** What one request may take. */
export interface Budget {
  bytes: number;
  depth: number;
  /** Without an answer or progress. */
  idleMs: number;
  totalMs: number;
}

/** Whoever waits for a request, and takes the server's other messages about it. */
export interface Onlooker {
  readonly cancellation: Cancellation;
  tell(method: string, params: JsonObject): void;
  ask?(method: string, params: JsonObject): Promise<Reply>;
}

interface Pending {
  onlooker: Onlooker | undefined;
  /** How many of the server's questions wait for the client. Meanwhile the server is not idle. */
  asking: number;
  budget: Budget;
  resolve(outcome: Answer | Failure): void;
  idleAt: number;
  endAt: number;
  answered: boolean;
  hangUp: (() => void) | undefined;
}

export interface RpcListener {
  /** Whether a message that names no request may go to the client of the one that it seems to belong to. */
  attributes(onRequestStream: boolean): boolean;
  /** The answer to a server's request, if no client need be asked. */
  knownAnswer(method: string): Reply | undefined;
  notified(method: string, params: JsonObject): void;
  givenUp(id: number, reason: string): void;
  lost(reason: string): void;
}

const NOT_WANTED = new Failure('unsent', 'was not called, since the client cancelled or left');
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
    options?: Pick<Request, 'headers' | 'mayGo'>,
    onlooker?: Onlooker,
  ): Promise<Answer | Failure> {
    if (this.lostBecause) return Promise.resolve(new Failure('unsent', this.lostBecause));
    if (onlooker?.cancellation.cancelled) return Promise.resolve(NOT_WANTED);
    const id = ++this.lastId;
    const text = stringifyJson({ jsonrpc: '2.0', id, method, params: paramsFor(id) });
    const now = performance.now();
    return new Promise((resolve) => {
      const [idleAt, endAt] = [now + budget.idleMs, now + budget.totalMs];
      const pending: Pending = {
        onlooker,
        asking: 0,
        budget,
        resolve,
        idleAt,
        endAt,
        answered: false,
        hangUp: undefined,
      };
      if (onlooker) onlooker.cancellation.onCancel = () => this.cancel(id);
      this.pending.set(id, pending);
      if (budget.bytes > this.usual.bytes) this.generous.add(pending);
      pending.hangUp = this.transport.request({
        id,
        text,
        maxBytes: budget.bytes,
        headers: options?.headers,
        mayGo: options?.mayGo,
      });
    });
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    return this.transport.notify(stringifyJson({ jsonrpc: '2.0', method, params }));
  }

  /** Whether no request with the usual budget, which is to say no call, is waiting. */
  get isIdle(): boolean {
    return !this.latestCall();
  }

  awaits(id: number): boolean {
    return this.pending.get(id)?.answered === false;
  }

  receive(text: string, bytes: number, via?: number, depth = this.usual.depth): boolean {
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
      const fields = isJsonObject(params) ? params : {};
      if (id === undefined) this.receiveNotification(method, fields, via);
      else void this.answer(id, method, fields, via);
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
    else if (pending.budget.depth > depth) this.receive(text, bytes, id, pending.budget.depth);
    else this.abandon(id, new Failure('oversized', `sent a reply nested more than ${depth} levels deep`));
    return true;
  }

  private receiveNotification(method: string, params: JsonObject, via: number | undefined): void {
    const { progressToken, _meta: meta } = params;
    if (method === 'notifications/progress') {
      const pending = this.waiting(progressToken);
      if (pending) pending.idleAt = performance.now() + pending.budget.idleMs;
      pending?.onlooker?.tell(method, params);
    } else if (method === 'notifications/subscriptions/acknowledged') {
      this.waiting(isJsonObject(meta) ? meta[META.subscriptionId] : via)?.onlooker?.tell(method, params);
    } else if (method === 'notifications/message') {
      this.concerned(via)?.onlooker?.tell(method, params);
    } else {
      this.listener.notified(method, params);
    }
  }

  private async answer(id: Json, method: string, params: JsonObject, via: number | undefined): Promise<void> {
    const known = method === 'ping' ? { result: {} } : this.listener.knownAnswer(method);
    const pending = known ? undefined : this.concerned(via);
    let reply = known ?? METHOD_NOT_FOUND;
    if (pending?.onlooker?.ask) {
      pending.asking++;
      reply = await pending.onlooker.ask(method, params);
      pending.asking--;
      pending.idleAt = performance.now() + pending.budget.idleMs;
    }
    await this.transport.notify(stringifyJson({ jsonrpc: '2.0', id, ...reply }));
  }

  private waiting(id: Json | undefined): Pending | undefined {
    return typeof id === 'number' && this.awaits(id) ? this.pending.get(id) : undefined;
  }

  private concerned(via: number | undefined): Pending | undefined {
    if (!this.listener.attributes(via !== undefined)) return undefined;
    return via === undefined ? this.latestCall() : this.waiting(via);
  }

  private latestCall(): Pending | undefined {
    return [...this.pending].findLast(([, { budget, answered }]) => budget === this.usual && !answered)?.[1];
  }

  private sweep(): void {
    const now = performance.now();
    for (const [id, { budget, idleAt, endAt, answered, asking }] of this.pending) {
      if ((now < idleAt || asking > 0) && now < endAt) continue;
      const reason =
        now < endAt
          ? `sent no answer or progress for ${budget.idleMs / 1000} s`
          : `did not finish within ${budget.totalMs / 1000} s`;
      this.abandon(id, new Failure('timeout', reason));
      if (!answered) this.listener.givenUp(id, 'timed out');
    }
  }

  private cancel(id: number): void {
    if (!this.awaits(id)) return;
    this.abandon(id, CANCELLED);
    this.listener.givenUp(id, 'cancelled');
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
