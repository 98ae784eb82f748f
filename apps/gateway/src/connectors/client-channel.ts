import type { JsonObject } from '#json';
import type { Reply } from '#mcp';
import type { Refusal } from '#refusal';
import type { Cancellation } from './cancellation.ts';

/** The MCP client that made a call. */
export interface Client {
  sessionId: string;
  /** A legacy client accepts requests from a server. A modern one gets `input_required` results instead. */
  acceptsRequests: boolean;
  /** From `capabilityFlagsOf`. */
  capabilityFlags: number;
  /** Differs between clients of one session, and changes when a client's roots do. */
  rootsKey?: string;
  /** The least severe level that the client wants. Without one it gets no logs. */
  logLevel?: string;
}

/** What a client sends when it repeats a call after an `input_required` result. */
export interface Round {
  answers?: JsonObject;
  state?: string;
}

/** How an endpoint reaches its client while a call runs. */
export interface Channel {
  readonly client: Client;
  readonly cancellation: Cancellation;
  readonly round?: Round;
  /** Sends progress or a log message. */
  notify(method: string, params: JsonObject): void;
  /** Never rejects. */
  request(method: string, params: JsonObject): Promise<Reply>;
  /** Stores a result's `requestState`, which the client is not shown. */
  saveRequestState(state: string): void;
}

/** The channel that a connector gets: the policy applies to what passes in either direction. */
export interface ClientChannel extends Channel {
  /** Returns a refusal if the call may no longer be sent. Check it after every wait. */
  precondition(): Refusal | undefined;
  /** Returns a check for the session's end that stays valid after the call is over. */
  sessionEnded(): () => boolean;
}
