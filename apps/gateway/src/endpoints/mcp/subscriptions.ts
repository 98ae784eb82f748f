import { Injectable } from '@nestjs/common';
import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#refusal';
import { Listings } from '../../pipeline/listings.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import { type McpSession, McpSessions } from './mcp-sessions.ts';
import { LISTS, NotificationStream } from './notification-stream.ts';
import { Notifier } from './notifier.ts';
import { readOperation } from './read-call.ts';
import type { McpRequest, MethodResult, HttpContext } from './request.ts';
import { invalidParams, RpcError } from './rpc-error.ts';
import { ReplicaBroadcast } from './replica-broadcast.ts';

const MAX_URIS = 100;
const WATCHING_MS = 1000;
const TOO_MANY = invalidParams(`A client may subscribe to ${MAX_URIS} resources.`);
const REWRITTEN = invalidParams('The firewall would change this URI, so it cannot be subscribed to.');

/** A client's subscriptions to notifications, in every protocol version. */
@Injectable()
export class Subscriptions {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly listings: Listings,
    private readonly sessions: McpSessions,
    private readonly notifier: Notifier,
    private readonly broadcast: ReplicaBroadcast,
  ) {}

  /** Modern: one request names everything, and is acknowledged with the part that is granted. */
  async listen(request: McpRequest): Promise<MethodResult> {
    const { notifications: asked } = request.params;
    if (!isJsonObject(asked)) return invalidParams('params.notifications must be an object.');
    const { resourceSubscriptions: named = [] } = asked;
    if (!Array.isArray(named)) return invalidParams('resourceSubscriptions must be a list.');
    if (named.length > MAX_URIS) return TOO_MANY;

    const { capabilities } = await this.listings.offer(request.caller, request.connector);
    const lists = LISTS.filter((list) => asked[`${list}ListChanged`] === true && capabilities[list]);
    const allowed = await Promise.all([...new Set(named)].map((uri) => this.#authorize(request, uri)));
    const uris = allowed.filter((uri) => typeof uri === 'string');
    const granted: JsonObject = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
    if (uris.length > 0) granted['resourceSubscriptions'] = uris;

    const stream = new NotificationStream(request, request.address, lists, request.id);
    stream.uris = uris;
    return this.notifier.add(stream, () =>
      stream.send('notifications/subscriptions/acknowledged', { notifications: granted }),
    );
  }

  /** Legacy: the GET stream. No event has an id, so there is nothing to resume. */
  async open(
    httpContext: HttpContext,
    { address, subscriptions = [] }: McpSession,
  ): Promise<RpcError | undefined> {
    const { capabilities } = await this.listings.offer(httpContext.caller, httpContext.connector);
    const lists = LISTS.filter((list) => capabilities[list]);
    const stream = new NotificationStream(httpContext, address, lists);
    stream.uris = subscriptions;
    await this.broadcast.send('listening', address, { streamId: stream.id });
    return this.notifier.add(stream, () => {});
  }

  async subscribe(request: McpRequest): Promise<MethodResult> {
    const uri = await this.#authorize(request, request.params['uri'] ?? null);
    if (uri instanceof RpcError) return uri;
    let full = false;
    const subscribed = this.#subscribed(request.address, uri);
    const refused = await this.sessions.update(request.caller, request.address, (record) => {
      const subscriptions = [...new Set(record.subscriptions).add(uri)];
      full = subscriptions.length > MAX_URIS;
      return full ? record : { ...record, subscriptions };
    });
    if (refused || full) return refused ?? TOO_MANY;
    await subscribed;
    return { result: {} };
  }

  async unsubscribe({ caller, address, params }: McpRequest): Promise<MethodResult> {
    const refused = await this.sessions.update(caller, address, (record) => ({
      ...record,
      subscriptions: record.subscriptions?.filter((uri) => uri !== params['uri']),
    }));
    return refused ?? { result: {} };
  }

  /** Waits until the stream's replica has subscribed, so no later update is missed. With no stream open, it times out. */
  #subscribed(address: string, uri: string): Promise<void> {
    return new Promise((resolve) => {
      const onWatching = (from: string, { uris }: { uris: readonly string[] }) => {
        if (from === address && uris.includes(uri)) done();
      };
      const done = () => {
        clearTimeout(timer);
        this.broadcast.off('watching', onWatching);
        resolve();
      };
      const timer = setTimeout(done, WATCHING_MS);
      this.broadcast.on('watching', onWatching);
    });
  }

  async #authorize(httpContext: HttpContext, uri: Json): Promise<string | RpcError> {
    const call = httpContext.connector
      ? readOperation(httpContext, 'resources/subscribe', { uri })
      : REWRITTEN;
    if (call instanceof RpcError) return call;
    const reply = await this.pipeline.callTool(call);
    if (reply instanceof Refusal) return RpcError.of(reply);
    const passed = 'result' in reply && isJsonObject(reply.result) ? reply.result['uri'] : undefined;
    return typeof passed === 'string' && passed === uri ? passed : REWRITTEN;
  }
}
