import { isJsonObject, type JsonObject } from '#json';
import { CODES, MODERN } from '#mcp';
import type { SessionSource } from './session-source.ts';
import { type Exchange, type Failed, sendSigned, versionOf } from './signed-requests.ts';

/** A legacy client's session at the gateway. It ends with the Callward session, so the handshake is repeated. */
export class McpSession {
  /** The client's `initialize`. */
  handshake?: JsonObject;
  #id?: string;
  #opening?: Promise<Failed | undefined>;

  constructor(
    private readonly sessions: SessionSource,
    private readonly path: string,
  ) {}

  async send(message: JsonObject, exchange: Exchange): Promise<Failed | undefined> {
    if (message['method'] === 'initialize') return this.#initialize(message, exchange);
    const { handshake } = this;
    if (!handshake || versionOf(message) === MODERN)
      return sendSigned(this.sessions, this.path, message, exchange);
    const attempt = async () => {
      const failed = this.#id ? undefined : await this.#open(handshake, exchange);
      return failed ?? sendSigned(this.sessions, this.path, message, { ...exchange, mcpSessionId: this.#id });
    };
    const used = this.#id;
    const failed = await attempt();
    const error = failed && 'error' in failed ? failed.error : undefined;
    if (!isJsonObject(error) || error['code'] !== CODES.sessionNotFound) return failed;
    if (this.#id === used) this.#id = undefined;
    return attempt();
  }

  /** Requests share one handshake, so that an answer reaches the session that asked. None of them can cancel it. */
  async #open(handshake: JsonObject, { starts }: Exchange): Promise<Failed | undefined> {
    const isShared = this.#opening !== undefined;
    const exchange = { signal: new AbortController().signal, receive() {}, starts };
    const failed = await (this.#opening ??= this.#initialize(handshake, exchange).finally(
      () => (this.#opening = undefined),
    ));
    // The one that was under way may not have been allowed to start the stack.
    return failed && isShared && starts ? this.#initialize(handshake, exchange) : failed;
  }

  #initialize(handshake: JsonObject, exchange: Exchange): Promise<Failed | undefined> {
    return sendSigned(this.sessions, this.path, handshake, {
      ...exchange,
      opened: ({ 'mcp-session-id': id }) => (this.#id = id?.toString()),
    });
  }
}
