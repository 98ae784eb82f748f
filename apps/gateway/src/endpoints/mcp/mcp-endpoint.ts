import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { isJsonObject } from '#json';
import { CODES, type Reply, translate } from '#mcp';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { Rejection, Rejections } from '../../audit/rejections.ts';
import type { Reservation } from '../../admission/reservation.ts';
import { Connectors } from '../../connectors/index.ts';
import { BearerVerifier } from '../../identity/bearer-verifier.ts';
import { ProtectedResource } from '../../identity/protected-resource.ts';
import { GatewaySettings } from '../../settings.ts';
import { arrivalOf } from '../../telemetry/timeline.ts';
import { type Profile, readModern } from './protocol-version.ts';
import { addressOf, McpSessions } from './mcp-sessions.ts';
import { isRequestId, type Message, readMessage, type RequestId } from './message.ts';
import { Methods, NO_SESSION } from './methods.ts';
import { checkOrigin } from './origin.ts';
import type { McpRequest, Visit } from './request.ts';
import type { Responder } from './responder.ts';
import { invalidRequest, RpcError } from './rpc-error.ts';
import { Signals } from './signals.ts';
import { Subscriptions } from './subscriptions.ts';

const NO_CONNECTOR = invalidRequest('No such connector. Its address is /mcp/<connector>.', 404);
const ANSWER_TOO_LARGE = invalidRequest('This answer is too large to be passed on.', 413);
const FAULT = RpcError.of(new Refusal('UNAVAILABLE', 'The gateway could not serve this request.'), 503);

/** MCP over Streamable HTTP, in both eras. It holds the protocol; what is allowed is the pipeline's matter. */
@Injectable()
export class McpEndpoint {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly verifier: BearerVerifier,
    private readonly resource: ProtectedResource,
    private readonly rejections: Rejections,
    private readonly connectors: Connectors,
    private readonly sessions: McpSessions,
    private readonly methods: Methods,
    private readonly subscriptions: Subscriptions,
    private readonly signals: Signals,
  ) {}

  async serve(
    http: IncomingMessage,
    reservation: Reservation,
    responder: Responder,
    connector: string | undefined,
    body: Buffer | undefined,
  ): Promise<void> {
    let id: RequestId | undefined;
    let error: RpcError | undefined;
    try {
      const visit =
        checkOrigin(http, this.settings.current.mcp) ??
        (await this.#admit(http, reservation, responder, connector));
      if (visit instanceof RpcError) return responder.fail(visit);
      if (http.method === 'POST') {
        const message = readMessage(body, this.settings.limits.json_depth);
        if (message instanceof RpcError) return responder.fail(message);
        id = message.id;
        visit.caller.evidence.payload_digest = hash('sha256', body ?? '');
        visit.caller.payload = body;
        error = await this.#post(visit, message);
      } else {
        error = await this.#getOrDelete(visit, http.method);
      }
    } catch (err) {
      log.error({ err }, 'an MCP request failed');
      error = FAULT;
    }
    if (error) responder.fail(error, id);
  }

  async #admit(
    { headers }: IncomingMessage,
    reservation: Reservation,
    responder: Responder,
    connector: string | undefined,
  ): Promise<Visit | RpcError> {
    const arrival = arrivalOf(headers);
    const caller = await this.verifier.identify(headers.authorization, 'mcp');
    if (caller instanceof Rejection) {
      const refusal = this.rejections.record(caller);
      if (refusal.httpStatus === 401)
        responder.response.setHeader('www-authenticate', this.resource.challenge);
      return RpcError.of(refusal, refusal.httpStatus);
    }
    const noRoom = reservation.assign(caller);
    if (noRoom) return RpcError.of(noRoom, noRoom.httpStatus);
    if (connector !== undefined && !this.connectors.get(caller.session.workspace, connector))
      return NO_CONNECTOR;
    caller.arrival = arrival;
    return { caller, connector, headers, responder };
  }

  async #post(visit: Visit, message: Message): Promise<RpcError | undefined> {
    const { caller, connector, headers, responder } = visit;
    const modern = readModern(message, headers);
    if (modern instanceof RpcError) return modern;
    let address = addressOf(caller);
    let profile: Profile = modern ?? { capabilityFlags: 0 };
    if (!modern && (message.kind !== 'request' || message.method !== 'initialize')) {
      const session = await this.sessions.find(visit);
      if (session instanceof RpcError) return session;
      address = session.address;
      profile = session;
    }
    if (message.kind !== 'request') return this.#passOn(address, message, visit);

    const { id, method, params } = message;
    // Spreading `visit` would cost every call several times as much.
    const request: McpRequest = {
      caller,
      connector,
      headers,
      responder,
      id,
      method,
      params,
      modern: modern !== undefined,
      profile,
      address,
    };
    const outcome = await this.methods.run(request);
    if (!outcome || outcome instanceof RpcError) return outcome;
    responder.answer({ jsonrpc: '2.0', id, ...translate(request, outcome) }, statusOf(request, outcome));
    return undefined;
  }

  /** Of what a client sends without awaiting a reply, only cancels, answers and changes of roots have an effect. */
  async #passOn(
    address: string,
    message: Message,
    { caller, headers, responder }: Visit,
  ): Promise<RpcError | undefined> {
    if (message.kind === 'answer') {
      const sent = await this.signals.send('answer', address, {
        questionId: message.id,
        reply: message.reply,
      });
      if (!sent) return ANSWER_TOO_LARGE;
    } else if (message.method === 'notifications/cancelled' && isRequestId(message.params['requestId'])) {
      await this.signals.send('cancel', address, { requestId: message.params['requestId'] });
    } else if (message.method === 'notifications/roots/list_changed' && headers['mcp-session-id']) {
      const refused = await this.sessions.update(caller, address, (record) => ({
        ...record,
        rootsChanges: (record.rootsChanges ?? 0) + 1,
      }));
      if (refused) return refused;
    }
    responder.end(202);
    return undefined;
  }

  async #getOrDelete(visit: Visit, method: string | undefined): Promise<RpcError | undefined> {
    if (!visit.headers['mcp-session-id'] || (method !== 'GET' && method !== 'DELETE')) {
      visit.responder.response.setHeader('allow', 'POST');
      return invalidRequest(NO_SESSION.message, 405);
    }
    const session = await this.sessions.find(visit);
    if (session instanceof RpcError) return session;
    if (method === 'GET') return this.subscriptions.open(visit, session);
    const refused = await this.sessions.update(visit.caller, session.address, () => ({ ended: true }));
    if (!refused) visit.responder.end();
    return refused;
  }
}

function statusOf({ modern }: McpRequest, reply: Reply): number {
  const error = modern && 'error' in reply ? reply.error : undefined;
  return isJsonObject(error) && error['code'] === CODES.missingCapability ? 400 : 200;
}
