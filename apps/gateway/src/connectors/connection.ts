import type { z } from 'zod';
import type { Limits } from '#config';
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { callParams } from './call-params.ts';
import { callHeaders, type Mirror } from './http/mirrored-headers.ts';
import { discoverResult, INITIALIZE, initializeResult, MODERN, MODERN_META, toolsPage } from './protocol.ts';
import { type Budget, Rpc } from './rpc.ts';
import { type Answer, Failure, type Receiver, type Transport } from './transport.ts';

const MAX_LIST_BYTES = 32 * 1024 * 1024;
const MAX_PAGES = 10_000;
const MIN_PATIENCE_MS = 60_000;
const RELISTEN_MS = 1000;
const METHOD_NOT_FOUND = -32601;

/** A request of our own that came to nothing: with a `failure` if the server gave no answer at all. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly failure?: Failure,
    readonly code?: Json,
  ) {
    super(message);
  }
}

/** One MCP connection to a server, of either protocol era. */
export class Connection {
  /** Set once the connection is of no more use. */
  lostBecause: string | undefined;
  private readonly rpc: Rpc;
  private readonly callBudget: Budget;
  private readonly ownBudget: Budget;
  private modern = false;
  private listening = false;
  private streamOpened: (() => void) | undefined;
  private closing: Promise<void> | undefined;

  /** `onDoubt` is called when the tool list may be out of date, or the server gone. */
  constructor(
    open: (receiver: Receiver) => Transport,
    private readonly overHttp: boolean,
    limits: Limits,
    private readonly onDoubt: () => void,
  ) {
    const [idleMs, totalMs] = [limits.tool_idle_seconds * 1000, limits.tool_total_seconds * 1000];
    this.callBudget = { bytes: limits.result_bytes, depth: limits.json_depth, idleMs, totalMs };
    // Tight limits on results must not stop a server from starting, or from listing its tools.
    const patience = Math.max(idleMs, MIN_PATIENCE_MS);
    this.ownBudget = { bytes: MAX_LIST_BYTES, depth: 256, idleMs: patience, totalMs: patience };
    this.rpc = new Rpc(open, this.callBudget, {
      notified: (method) => {
        if (method === 'notifications/tools/list_changed') onDoubt();
        if (method === 'notifications/subscriptions/acknowledged') this.streamOpened?.();
      },
      timedOut: (requestId) => {
        if (!this.mirrorsCalls)
          void this.rpc.notify('notifications/cancelled', { requestId, reason: 'timed out' });
      },
      lost: (reason) => {
        this.lostBecause = reason;
        onDoubt();
      },
    });
  }

  /** Modern HTTP repeats a request in its headers, and cancels one by hanging up. */
  get mirrorsCalls(): boolean {
    return this.modern && this.overHttp;
  }

  get heardAt(): number {
    return this.rpc.heardAt;
  }

  /**
   * Agrees on a protocol version. Over stdio `initialize` goes first, since an older server may answer any
   * other opening with silence or a crash.
   */
  async open(): Promise<void> {
    const handshakes = [() => this.initialize(), () => this.discover()] as const;
    const [first, second] = this.overHttp ? [handshakes[1], handshakes[0]] : handshakes;
    await first().catch(async (firstError: unknown) => {
      await second().catch((secondError: unknown) => {
        // Most servers are of the older kind, so `initialize` is the failure worth reading.
        throw this.overHttp ? secondError : firstError;
      });
    });
  }

  async listTools(): Promise<JsonObject[]> {
    const pages: JsonObject[][] = [];
    const cursors = new Set<string>();
    let bytes = 0;
    for (let params: JsonObject = {}; ;) {
      const page = await this.ask('tools/list', params, toolsPage).catch((error: unknown) => {
        if (error instanceof RequestError && error.code === METHOD_NOT_FOUND && pages.length === 0)
          return undefined;
        throw error;
      });
      if (!page) return [];
      const { tools, nextCursor: cursor } = page.result;
      pages.push(tools);
      if (typeof cursor !== 'string' || cursors.has(cursor)) return pages.flat();
      bytes += page.bytes;
      if (bytes > MAX_LIST_BYTES || pages.length >= MAX_PAGES)
        throw new RequestError('lists tools without end');
      cursors.add(cursor);
      params = { cursor };
    }
  }

  /** Opens the stream of change notices, unless it is open. A server that has none is asked again next time. */
  listen(): void {
    if (this.listening) return;
    this.listening = true;
    let opened = false;
    // A change before the stream opened, or after it closed, was announced to nobody.
    this.streamOpened = () => {
      opened = true;
      this.onDoubt();
    };
    const forever = { ...this.callBudget, idleMs: Infinity, totalMs: Infinity };
    const stream = this.modern
      ? this.request('subscriptions/listen', { notifications: { toolsListChanged: true } }, forever)
      : this.rpc.transport.listen?.(MAX_LIST_BYTES, this.streamOpened);
    void stream?.then(() => {
      setTimeout(() => {
        this.listening = false;
        if (opened) this.onDoubt();
      }, RELISTEN_MS).unref();
    });
  }

  call(name: string, mirrors: readonly Mirror[], params: JsonObject): Promise<Answer | Failure> {
    const meta = this.modern ? MODERN_META : undefined;
    // The request's id is the progress token, so no agent's token can meet another's.
    const paramsFor = (progressToken: number) => callParams(params, name, { ...meta, progressToken });
    const headers = this.mirrorsCalls ? callHeaders(name, mirrors, params) : undefined;
    return this.rpc.request('tools/call', paramsFor, this.callBudget, headers);
  }

  /** Lets the calls in flight finish first. */
  async closeWhenIdle(): Promise<void> {
    await this.rpc.settled(this.callBudget);
    await this.close();
  }

  close(): Promise<void> {
    this.rpc.lose('was closed');
    return (this.closing ??= this.rpc.transport.close());
  }

  private async initialize(): Promise<void> {
    this.modern = false;
    this.rpc.transport.protocolVersion = undefined;
    const { result } = await this.ask('initialize', INITIALIZE, initializeResult);
    this.rpc.transport.protocolVersion = result.protocolVersion;
    await this.rpc.notify('notifications/initialized');
  }

  private async discover(): Promise<void> {
    this.modern = true;
    this.rpc.transport.protocolVersion = MODERN;
    await this.ask('server/discover', {}, discoverResult);
  }

  private async ask<T>(
    method: string,
    params: JsonObject,
    schema: z.ZodType<T>,
  ): Promise<{ result: T; bytes: number }> {
    const answer = await this.request(method, params, this.ownBudget);
    if (answer instanceof Failure) throw new RequestError(answer.reason, answer);
    if ('error' in answer.reply) {
      const { error } = answer.reply;
      const code = isJsonObject(error) ? error['code'] : undefined;
      throw new RequestError(`refused ${method}: ${stringifyJson(error)}`, undefined, code);
    }
    const { success, data } = schema.safeParse(answer.reply.result);
    if (!success)
      throw new RequestError(`answered ${method} in a form or version that Callward does not know`);
    return { result: data, bytes: answer.bytes };
  }

  private request(method: string, params: JsonObject, budget: Budget): Promise<Answer | Failure> {
    if (!this.modern) return this.rpc.request(method, () => params, budget);
    return this.rpc.request(method, () => ({ ...params, _meta: MODERN_META }), budget, {
      'mcp-method': method,
    });
  }
}
