import type { DiscoverResult, InitializeResult } from '@modelcontextprotocol/client';
import { isJsonObject, type Json, JsonError, type JsonObject, parseJson, stringifyJson } from '#json';
import { CODES, LEGACY_VERSIONS, META, MODERN, type Reply, translate } from '#mcp';
import { messageOf, say } from '../failure.ts';
import { version } from '../installation.ts';
import type { SessionSource } from './session-source.ts';
import { MAX_DEPTH } from './signed-requests.ts';
import { Tools } from './tools.ts';

const serverInfo = { name: 'callward', version };
const VERSIONS = [MODERN, ...LEGACY_VERSIONS];

const failure = (code: number, message: string): Reply => ({ error: { code, message } });

/** An MCP server for all protocol versions, one message a line. It offers tools and nothing else, since only those can be signed. */
export class McpServer {
  readonly #tools: Tools;
  readonly #running = new Set<{ id: string; abort: AbortController; responded: Promise<void> }>();
  #isLegacy = false;

  constructor(
    sessions: SessionSource,
    private readonly send: (message: object) => void,
  ) {
    this.#tools = new Tools(sessions, () => {
      if (this.#isLegacy) send({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' });
    });
  }

  receive(line: string): void {
    if (line.trim() === '') return;
    const message = parse(line);
    if (message instanceof JsonError) return this.parseError(`The message is ${message.message}.`);
    if (!isJsonObject(message)) {
      return this.#respond(null, failure(CODES.invalidRequest, 'Send one JSON-RPC message in each line.'));
    }
    const { id, method, params = {} } = message;
    if (id === undefined) return this.#notification(method, params);
    // We send no requests, so a response is ignored.
    if (method === undefined && ('result' in message || 'error' in message)) return;
    if (typeof method !== 'string' || !isJsonObject(params)) {
      return this.#respond(
        id,
        failure(CODES.invalidRequest, '"method" must be a string, and "params" an object.'),
      );
    }
    this.#start(id, method, params);
  }

  parseError(why: string): void {
    this.#respond(null, failure(CODES.parse, why));
  }

  idle(): Promise<unknown> {
    return Promise.all([...this.#running].map(({ responded }) => responded));
  }

  close(): void {
    for (const { abort } of this.#running) abort.abort();
  }

  #notification(method: Json | undefined, params: Json): void {
    if (method !== 'notifications/cancelled' || !isJsonObject(params)) return;
    const cancelled = stringifyJson(params['requestId']);
    for (const { id, abort } of this.#running) if (id === cancelled) abort.abort();
  }

  #start(id: Json, method: string, params: JsonObject): void {
    const abort = new AbortController();
    const { signal } = abort;
    const responded = this.#serve(method, params, signal)
      .catch((error: unknown) => {
        if (!signal.aborted) say(`a request failed: ${messageOf(error)}`);
        return failure(CODES.internal, 'The request failed.');
      })
      .then((reply) => {
        this.#running.delete(request);
        if (!signal.aborted) this.#respond(id, reply);
      });
    const request = { id: stringifyJson(id), abort, responded };
    this.#running.add(request);
  }

  async #serve(method: string, params: JsonObject, signal: AbortSignal): Promise<Reply> {
    const { _meta: meta } = params;
    const requested = isJsonObject(meta) ? meta[META.version] : undefined;
    if (requested !== undefined && !VERSIONS.some((known) => known === requested)) {
      const data = { supported: VERSIONS, requested };
      return { error: { code: CODES.unsupportedVersion, message: 'Unsupported protocol version.', data } };
    }
    const modern = requested === MODERN;
    return translate({ modern, method }, await this.#reply(method, params, modern, signal));
  }

  async #reply(method: string, params: JsonObject, modern: boolean, signal: AbortSignal): Promise<Reply> {
    if (method === 'tools/call') return this.#tools.call(params, signal);
    if (method === 'tools/list') return this.#tools.list(modern, signal);
    if (modern && method === 'server/discover') {
      const _meta = { [META.serverInfo]: serverInfo };
      return {
        result: { supportedVersions: VERSIONS, capabilities: { tools: {} }, _meta } satisfies DiscoverResult,
      };
    }
    if (!modern && method === 'ping') return { result: {} };
    if (!modern && method === 'initialize') {
      this.#isLegacy = true;
      const protocolVersion =
        LEGACY_VERSIONS.find((known) => known === params['protocolVersion']) ?? LEGACY_VERSIONS[0];
      return {
        result: {
          protocolVersion,
          capabilities: { tools: { listChanged: true } },
          serverInfo,
        } satisfies InitializeResult,
      };
    }
    return failure(CODES.methodNotFound, 'Method not found.');
  }

  #respond(id: Json, reply: Reply): void {
    this.send({ jsonrpc: '2.0', id, ...reply });
  }
}

function parse(line: string): Json | JsonError {
  try {
    return parseJson(line, MAX_DEPTH);
  } catch (error) {
    if (error instanceof JsonError) return error;
    throw error;
  }
}
