import type { IncomingHttpHeaders } from 'node:http';
import type { JsonObject } from '#json';
import type { Caller } from '../../identity/caller.ts';
import type { ToolReply } from '../../pipeline/tool-call.ts';
import type { ClientSettings } from './protocol-version.ts';
import type { RequestId } from './message.ts';
import type { Responder } from './responder.ts';
import type { RpcError } from './rpc-error.ts';

/** An HTTP request whose caller has been identified and admitted. */
export interface HttpContext {
  caller: Caller;
  /** Set on the route `/mcp/<connector>`. */
  connector: string | undefined;
  headers: IncomingHttpHeaders;
  responder: Responder;
}

export interface McpRequest extends HttpContext {
  id: RequestId;
  method: string;
  params: JsonObject;
  modern: boolean;
  clientSettings: ClientSettings;
  /** Identifies the client on every replica: its Callward session, and its MCP session if it has one. */
  address: string;
  /** Its `Mcp-Session-Id`, once that has been checked. */
  mcpSession: string | undefined;
}

/** Undefined if the method has already sent its reply. */
export type MethodResult = ToolReply | RpcError | undefined;
