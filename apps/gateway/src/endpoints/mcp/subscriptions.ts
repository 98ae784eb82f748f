import { Injectable } from '@nestjs/common';
import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#refusal';
import { Listings } from '../../pipeline/listings.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import { type McpSession, McpSessions } from './mcp-sessions.ts';
import { LISTS, NoticeStream } from './notice-stream.ts';
import { Notices } from './notices.ts';
import { readOperation } from './read-call.ts';
import type { McpRequest, Outcome, Visit } from './request.ts';
import { invalidParams, RpcError } from './rpc-error.ts';
import { Signals } from './signals.ts';

const MAX_URIS = 100;
const WATCHING_MS = 1000;
const TOO_MANY = invalidParams(`A client may subscribe to ${MAX_URIS} resources.`);
const REWRITTEN = invalidParams('The firewall would change this URI, so it cannot be subscribed to.');

/** What a client asks to be told, in either era. */
@Injectable()
export class Subscriptions {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly listings: Listings,
    private readonly sessions: McpSessions,
    private readonly notices: Notices,
    private readonly signals: Signals,
  ) {}

  /** Modern: one request names everything, and is acknowledged with the part that is granted. */
  async listen(request: McpRequest): Promise<Outcome> {
    const { notifications: asked } = request.params;
    if (!isJsonObject(asked)) return invalidParams('params.notifications must be an object.');
    const { resourceSubscriptions: named = [] } = asked;
    if (!Array.isArray(named)) return invalidParams('resourceSubscriptions must be a list.');
    if (named.length > MAX_URIS) return TOO_MANY;

    const { capabilities } = await this.listings.offer(request.caller, request.connector);
    const lists = LISTS.filter((list) => asked[`${list}ListChanged`] === true && capabilities[list]);
    const allowed = await Promise.all([...new Set(named)].map((uri) => this.#authorise(request, uri)));
    const uris = allowed.filter((uri) => typeof uri === 'string');
    const granted: JsonObject = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
    if (uris.length > 0) granted['resourceSubscriptions'] = uris;

    const stream = new NoticeStream(request, request.address, lists, request.id);
    stream.uris = uris;
    return this.notices.add(stream, () =>
      stream.send('notifications/subscriptions/acknowledged', { notifications: granted }),
    );
  }

  /** Legacy: the GET stream. No event has an id, so there is nothing to resume. */
  async open(visit: Visit, { address, subscriptions = [] }: McpSession): Promise<RpcError | undefined> {
    const { capabilities } = await this.listings.offer(visit.caller, visit.connector);
    const lists = LISTS.filter((list) => capabilities[list]);
    const stream = new NoticeStream(visit, address, lists);
    stream.uris = subscriptions;
    await this.signals.send('listening', address, { streamId: stream.id });
    return this.notices.add(stream, () => {});
  }

  async subscribe(request: McpRequest): Promise<Outcome> {
    const uri = await this.#authorise(request, request.params['uri'] ?? null);
    if (uri instanceof RpcError) return uri;
    let full = false;
    const watched = this.#watched(request.address, uri);
    const refused = await this.sessions.update(request.caller, request.address, (record) => {
      const subscriptions = [...new Set(record.subscriptions).add(uri)];
      full = subscriptions.length > MAX_URIS;
      return full ? record : { ...record, subscriptions };
    });
    if (refused || full) return refused ?? TOO_MANY;
    await watched;
    return { result: {} };
  }

  async unsubscribe({ caller, address, params }: McpRequest): Promise<Outcome> {
    const refused = await this.sessions.update(caller, address, (record) => ({
      ...record,
      subscriptions: record.subscriptions?.filter((uri) => uri !== params['uri']),
    }));
    return refused ?? { result: {} };
  }

  /** So that no update after the answer is missed. A client with no stream open only waits a moment. */
  #watched(address: string, uri: string): Promise<void> {
    return new Promise((resolve) => {
      const heard = (from: string, { uris }: { uris: readonly string[] }) => {
        if (from === address && uris.includes(uri)) done();
      };
      const done = () => {
        clearTimeout(timer);
        this.signals.off('watching', heard);
        resolve();
      };
      const timer = setTimeout(done, WATCHING_MS);
      this.signals.on('watching', heard);
    });
  }

  async #authorise(visit: Visit, uri: Json): Promise<string | RpcError> {
    const call = visit.connector ? readOperation(visit, 'resources/subscribe', { uri }) : REWRITTEN;
    if (call instanceof RpcError) return call;
    const answer = await this.pipeline.callTool(call);
    if (answer instanceof Refusal) return RpcError.of(answer);
    const passed = 'result' in answer && isJsonObject(answer.result) ? answer.result['uri'] : undefined;
    return typeof passed === 'string' && passed === uri ? passed : REWRITTEN;
  }
}
