import { setTimeout as sleep } from 'node:timers/promises';
import type { DiscoverResult, InitializeResult } from '@modelcontextprotocol/client';
import { isJsonObject, type Json, JsonError, type JsonObject, parseJson, stringifyJson } from '#json';
import {
  CODES,
  IMPLEMENTATION,
  LEGACY_VERSIONS,
  META,
  type MirroredHeader,
  mirrorsOf,
  MODERN,
  refusalMeta,
  type Reply,
  SIGNED_LISTEN,
  toolError,
  translate,
} from '#mcp';
import { Refusal } from '#refusal';
import { messageOf, say } from '../failure.ts';
import { McpSession } from './mcp-session.ts';
import type { SessionSource } from './session-source.ts';
import { LOST, MAX_DEPTH, versionOf } from './signed-requests.ts';

const RELISTEN_MS = 2000;
/** What `/mcp` offers, whatever its connectors. */
const capabilities = { tools: { listChanged: true } };

const failure = (code: number, message: string): Reply => ({ error: { code, message } });

/** Passes a stdio client's messages to the gateway's MCP endpoint, and what comes back to the client, one a line. */
export class Relay {
  readonly #session: McpSession;
  readonly #running = new Set<{ id?: string; abort: AbortController; ended: Promise<void> }>();
  readonly #closing = new AbortController();
  /** By the name of each tool that a modern client has listed. */
  readonly #mirrors = new Map<Json | undefined, MirroredHeader[] | undefined>();
  #isListening = false;

  constructor(
    sessions: SessionSource,
    private readonly connector: string | undefined,
    private readonly write: (line: string) => void,
  ) {
    this.#session = new McpSession(sessions, connector ? `/mcp/${encodeURIComponent(connector)}` : '/mcp');
  }

  receive(line: string): void {
    if (line.trim() === '') return;
    const message = parse(line);
    if (message instanceof JsonError) return this.parseError(`The message is ${message.message}.`);
    if (!isJsonObject(message)) {
      return this.#respond(null, failure(CODES.invalidRequest, 'Send one JSON-RPC message in each line.'));
    }
    const { id, method, params } = message;
    if (method === 'notifications/initialized') return;
    if (method === 'notifications/cancelled') return this.#cancel(params);
    const reply = id === undefined ? undefined : this.#ownReply(message);
    if (reply) return this.#respond(id ?? null, reply);
    this.#start(message, method === undefined ? undefined : id);
  }

  parseError(why: string): void {
    this.#respond(null, failure(CODES.parse, why));
  }

  idle(): Promise<unknown> {
    return Promise.all([...this.#running].map(({ ended }) => ended));
  }

  close(): void {
    this.#closing.abort();
    for (const { abort } of this.#running) abort.abort();
  }

  /** The gateway cancels a request whose connection closes. */
  #cancel(params: Json | undefined): void {
    if (!isJsonObject(params) || params['requestId'] === undefined) return;
    const cancelled = stringifyJson(params['requestId']);
    for (const { id, abort } of this.#running) if (id === cancelled) abort.abort();
  }

  /** A client that starts before the gateway still connects, unless the answer depends on a connector. */
  #ownReply(message: JsonObject): Reply | undefined {
    const { method, params } = message;
    const version = versionOf(message);
    if (method === 'ping' && version === undefined) return { result: {} };
    if (method === 'initialize') this.#session.handshake = message;
    if (this.connector) return undefined;
    if (method === 'server/discover' && version === MODERN) {
      const _meta = { [META.serverInfo]: IMPLEMENTATION };
      const result = {
        supportedVersions: [MODERN, ...LEGACY_VERSIONS],
        capabilities,
        _meta,
      } satisfies DiscoverResult;
      return translate({ modern: true, method }, { result });
    }
    if (method !== 'initialize' || !isJsonObject(params)) return undefined;
    const protocolVersion =
      LEGACY_VERSIONS.find((known) => known === params['protocolVersion']) ?? LEGACY_VERSIONS[0];
    this.#session.handshake = { ...message, params: { ...params, protocolVersion } };
    return {
      result: { protocolVersion, capabilities, serverInfo: IMPLEMENTATION } satisfies InitializeResult,
    };
  }

  /** `id` is given if the message needs a reply. */
  #start(message: JsonObject, id?: Json): void {
    const abort = new AbortController();
    const { signal } = abort;
    let isAnswered = id === undefined;
    const { method, params } = message;
    const mirrors =
      method === 'tools/call' && isJsonObject(params) ? this.#mirrors.get(params['name']) : undefined;
    const receive = (line: string, isReply: boolean) => {
      isAnswered ||= isReply;
      if (isReply && method === 'tools/list' && versionOf(message) === MODERN) this.#noteTools(line);
      if (!signal.aborted) this.write(line);
    };
    const ended = this.#session
      .send(message, { signal, receive, mirrors, starts: true })
      .catch((error: unknown) => {
        if (!signal.aborted) say(`a request failed: ${messageOf(error)}`);
        return failure(CODES.internal, 'The request failed.');
      })
      .then((outcome = LOST) => {
        this.#running.delete(request);
        if (!isAnswered && !signal.aborted) this.#respond(id ?? null, replyTo(message, outcome));
        if (this.#session.handshake && !this.#isListening) this.#listen(!isAnswered).catch(() => {});
      });
    const request = { id: id === undefined ? undefined : stringifyJson(id), abort, ended };
    this.#running.add(request);
  }

  #noteTools(reply: string): void {
    const { result } = JSON.parse(reply) as { result?: { tools?: JsonObject[] } };
    for (const { name, inputSchema } of result?.tools ?? []) this.#mirrors.set(name, mirrorsOf(inputSchema));
  }

  /** Keeps a legacy client's stream of notifications open. It starts no stack, or `callward down` would not last. */
  async #listen(hasMissed: boolean): Promise<void> {
    this.#isListening = true;
    const { signal } = this.#closing;
    const opened = () => {
      if (hasMissed)
        this.write(stringifyJson({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' }));
    };
    for (; ; hasMissed = true) {
      const request = { jsonrpc: '2.0', id: 0, method: SIGNED_LISTEN };
      const outcome = await this.#session.send(request, {
        signal,
        receive: this.write,
        opened,
        starts: false,
      });
      // A session that is refused now will be refused again, and each refusal is an event.
      if (outcome instanceof Refusal && outcome.httpStatus < 500) break;
      await sleep(RELISTEN_MS, undefined, { signal, ref: false });
    }
    this.#isListening = false;
  }

  #respond(id: Json, reply: Reply): void {
    this.write(stringifyJson({ jsonrpc: '2.0', id, ...reply }));
  }
}

/** A refused tool call is a tool error, which the model can read. */
function replyTo(message: JsonObject, outcome: Reply | Refusal): Reply {
  if (!(outcome instanceof Refusal)) return outcome;
  if (message['method'] !== 'tools/call') {
    return {
      error: { code: outcome.code, message: outcome.message, data: refusalMeta(outcome) as JsonObject },
    };
  }
  return translate(
    { modern: versionOf(message) === MODERN, method: 'tools/call' },
    { result: toolError(outcome) },
  );
}

function parse(line: string): Json | JsonError {
  try {
    return parseJson(line, MAX_DEPTH);
  } catch (error) {
    if (error instanceof JsonError) return error;
    throw error;
  }
}
