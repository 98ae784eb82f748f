import type { IncomingHttpHeaders } from 'node:http';
import type { JsonObject } from '#json';
import type { Caller } from '../../identity/caller.ts';
import type { ToolReply } from '../../pipeline/tool-call.ts';
import type { Profile } from './protocol-version.ts';
import type { RequestId } from './message.ts';
import type { Responder } from './responder.ts';
import type { RpcError } from './rpc-error.ts';

/** An HTTP request that has been let in. */
export interface Visit {
  caller: Caller;
  /** Of the route `/mcp/<connector>`. */
  connector: string | undefined;
  headers: IncomingHttpHeaders;
  responder: Responder;
}

export interface McpRequest extends Visit {
  id: RequestId;
  method: string;
  params: JsonObject;
  modern: boolean;
  profile: Profile;
  /** Names the client to every replica: its Callward session, and its MCP session if it has one. */
  address: string;
}

/** Undefined if the method has answered by itself. */
export type Outcome = ToolReply | RpcError | undefined;
