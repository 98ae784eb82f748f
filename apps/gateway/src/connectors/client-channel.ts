import type { JsonObject } from '#json';
import type { Refusal } from '#refusal';
import type { Cancellation } from './cancellation.ts';
import type { Reply } from './mcp/transport.ts';

/** The MCP client behind a call. */
export interface Client {
  /** The id of its session. */
  owner: string;
  /** A legacy client is asked by requests, and a modern one by results. */
  takesRequests: boolean;
  /** As `abilitiesOf` gives them. */
  abilities: number;
  /** Differs between clients of one session, and changes when a client's roots do. */
  rootsKey?: string;
  /** The least severe level that it wants. Without one it gets no logs. */
  logLevel?: string;
}

/** What a call brings from the round before it. */
export interface Round {
  answers?: JsonObject;
  state?: string;
}

/** An endpoint's way to its client while a call runs. */
export interface Channel {
  readonly client: Client;
  readonly cancellation: Cancellation;
  readonly round?: Round;
  /** Progress or a log message. */
  tell(method: string, params: JsonObject): void;
  /** Never rejects. */
  ask(method: string, params: JsonObject): Promise<Reply>;
  /** Takes the `requestState` that was held back from a result. */
  keepState(state: string): void;
}

/** A channel as the pipeline hands it to a connector: with the rules between the two. */
export interface ClientChannel extends Channel {
  /** Why the call may no longer be sent. To be asked after every wait. */
  precondition(): Refusal | undefined;
  /** Says, for as long as it is kept, whether the session has ended. */
  sessionEnded(): () => boolean;
}
