import { isJsonObject, type Json, JsonError, type JsonObject, stringifyJson } from '#json';
import { META, METHOD_NOT_FOUND, type Reply } from '#mcp';
import { Failure, type UpstreamResponse } from '../upstream.ts';
import { MessageParser } from './message-parser.ts';
import {
  type RequestLimits,
  type RequestListener,
  type Pending,
  PendingRequests,
} from './pending-requests.ts';
import { ReplyIdScanner } from './reply-id-scanner.ts';
import type { Receiver, Request, Transport } from './transport.ts';

export interface RpcListener {
  /** Whether a message with no request id can safely be attributed to a running call, and so sent to its client. */
  canAttribute(onRequestStream: boolean): boolean;
  /** The reply to a server's request, if it is known without asking a client. */
  cachedReply(method: string): Reply | undefined;
  notified(method: string, params: JsonObject): void;
  abandoned(id: number, reason: string): void;
  disconnected(reason: string): void;
}

const ALREADY_CANCELLED = new Failure('unsent', 'was not called, since the client cancelled or left');

/** One JSON-RPC connection: writes requests, and routes each of the server's messages. */
export class Rpc implements Receiver {
  readonly transport: Transport;
  /** When the server last sent a message. */
  lastMessageAt = 0;
  readonly pending: PendingRequests;
  private readonly parser = new MessageParser();
  private lastId = 0;
  private closeReason: string | undefined;

  constructor(
    open: (receiver: Receiver) => Transport,
    private readonly callLimits: RequestLimits,
    private readonly events: RpcListener,
  ) {
    this.pending = new PendingRequests(callLimits, (id, reason) => events.abandoned(id, reason));
    this.transport = open(this);
  }

  get maxBytes(): number {
    return this.pending.maxBytes;
  }

  /** `paramsFor` is given the request's id, which is also the progress token that restarts its idle time. */
  request(
    method: string,
    paramsFor: (id: number) => JsonObject,
    limits: RequestLimits,
    options?: Pick<Request, 'headers' | 'maySend'>,
    listener?: RequestListener,
  ): Promise<UpstreamResponse | Failure> {
    if (this.closeReason) return Promise.resolve(new Failure('unsent', this.closeReason));
    if (listener?.cancellation.cancelled) return Promise.resolve(ALREADY_CANCELLED);
    const id = ++this.lastId;
    const text = stringifyJson({ jsonrpc: '2.0', id, method, params: paramsFor(id) });
    return new Promise((resolve) => {
      const pending = this.pending.add(id, limits, listener, resolve);
      pending.abort = this.transport.request({
        id,
        text,
        maxBytes: limits.bytes,
        headers: options?.headers,
        maySend: options?.maySend,
      });
    });
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    return this.transport.notify(stringifyJson({ jsonrpc: '2.0', method, params }));
  }

  awaits(id: number): boolean {
    return this.pending.waiting(id) !== undefined;
  }

  receive(text: string, bytes: number, via?: number, depth = this.callLimits.depth): boolean {
    // The JSON-RPC message adds one level of nesting to its result.
    return this.parser.parse(text, depth + 1, via, {
      parsed: (message) => this.receiveMessage(message, bytes, via),
      failed: (error) =>
        this.receiveUnreadable(text, bytes, depth, error instanceof JsonError && error.kind === 'depth'),
    });
  }

  end(id: number, failure: Failure): void {
    this.parser.afterDelivery(id, () => this.pending.end(id, failure));
  }

  oversized(id: number): void {
    const limit = this.pending.get(id)?.limits.bytes;
    this.pending.abandon(id, new Failure('oversized', `sent a reply over the limit of ${limit} bytes`));
  }

  lose(reason: string): void {
    if (this.closeReason) return;
    this.closeReason = reason;
    this.parser.afterDelivery('all', () => {
      this.pending.close(new Failure('broken', reason));
      this.events.disconnected(reason);
    });
  }

  private receiveMessage(message: Json, bytes: number, via: number | undefined): boolean {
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
    this.lastMessageAt = performance.now();
    return true;
  }

  private receiveReply(id: number, { result, error }: JsonObject, bytes: number): void {
    const pending = this.pending.waiting(id);
    if (!pending) return;
    if (bytes > pending.limits.bytes) return this.oversized(id);
    const reply = error ? { error } : result === undefined ? undefined : { result };
    if (!reply) return this.pending.abandon(id, new Failure('broken', 'sent a reply with no result'));
    this.pending.answer(id, pending, { reply, bytes });
  }

  private receiveUnreadable(text: string, bytes: number, depth: number, tooDeep: boolean): boolean {
    // Ignore a log line that only quotes a reply.
    if (!text.startsWith('{')) return false;
    const id = new ReplyIdScanner().scan(Buffer.from(text));
    const pending = id === undefined ? undefined : this.pending.get(id);
    if (id === undefined || !pending) return false;
    if (!tooDeep) this.pending.abandon(id, new Failure('broken', 'sent a reply that is not valid JSON'));
    else if (pending.limits.depth > depth) this.receive(text, bytes, id, pending.limits.depth);
    else
      this.pending.abandon(
        id,
        new Failure('oversized', `sent a reply nested more than ${depth} levels deep`),
      );
    return true;
  }

  private receiveNotification(method: string, params: JsonObject, via: number | undefined): void {
    const { progressToken, _meta: meta } = params;
    if (method === 'notifications/progress') {
      const pending = this.pending.waiting(progressToken);
      if (pending) pending.idleAt = performance.now() + pending.limits.idleMs;
      pending?.listener?.notify(method, params);
    } else if (method === 'notifications/subscriptions/acknowledged') {
      this.pending
        .waiting(isJsonObject(meta) ? meta[META.subscriptionId] : via)
        ?.listener?.notify(method, params);
    } else if (method === 'notifications/message') {
      this.relatedCall(via)?.listener?.notify(method, params);
    } else {
      this.events.notified(method, params);
    }
  }

  private async answer(id: Json, method: string, params: JsonObject, via: number | undefined): Promise<void> {
    const known = method === 'ping' ? { result: {} } : this.events.cachedReply(method);
    const pending = known ? undefined : this.relatedCall(via);
    let reply = known ?? METHOD_NOT_FOUND;
    if (pending?.listener?.request) {
      pending.openRequests++;
      reply = await pending.listener.request(method, params);
      pending.openRequests--;
      pending.idleAt = performance.now() + pending.limits.idleMs;
    }
    await this.transport.notify(stringifyJson({ jsonrpc: '2.0', id, ...reply }));
  }

  private relatedCall(via: number | undefined): Pending | undefined {
    if (!this.events.canAttribute(via !== undefined)) return undefined;
    return via === undefined ? this.pending.latestCall() : this.pending.waiting(via);
  }
}
