import { Listings } from '../../pipeline/listings.ts';
import { ToolNames } from '../tool-names.ts';
import { Calls } from './calls.ts';
import { McpEndpoint } from './mcp-endpoint.ts';
import { McpSessions } from './mcp-sessions.ts';
import { Methods } from './methods.ts';
import { Notices } from './notices.ts';
import { Rounds } from './rounds.ts';
import { Signals } from './signals.ts';
import { Subscriptions } from './subscriptions.ts';
import { ToolList } from './tool-list.ts';

export { MCP_ROUTES, McpController, rejectMcp } from './mcp.controller.ts';
export { Responder } from './responder.ts';
export { RpcError } from './rpc-error.ts';

export const MCP_PROVIDERS = [
  McpEndpoint,
  Methods,
  Calls,
  ToolList,
  ToolNames,
  Listings,
  Subscriptions,
  Notices,
  McpSessions,
  Rounds,
  Signals,
];
