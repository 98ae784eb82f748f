import { Module } from '@nestjs/common';
import { EndpointBaseModule } from '../endpoint-base.module.ts';
import type { Endpoint } from '../endpoint.ts';
import { unreadable } from '../unreadable.ts';
import { Calls } from './calls.ts';
import { McpEndpoint } from './mcp-endpoint.ts';
import { McpSessions } from './mcp-sessions.ts';
import { MCP_ROUTES, McpController } from './mcp.controller.ts';
import { Methods } from './methods.ts';
import { Notifier } from './notifier.ts';
import { Responder } from './responder.ts';
import { Rounds } from './rounds.ts';
import { RpcError, invalidRequest } from './rpc-error.ts';
import { ReplicaBroadcast } from './replica-broadcast.ts';
import { SignedMessages } from './signed-messages.ts';
import { Subscriptions } from './subscriptions.ts';
import { ToolList } from './tool-list.ts';

@Module({
  imports: [EndpointBaseModule],
  controllers: [McpController],
  providers: [
    McpEndpoint,
    Methods,
    Calls,
    ToolList,
    Subscriptions,
    Notifier,
    McpSessions,
    Rounds,
    SignedMessages,
    ReplicaBroadcast,
  ],
})
class McpModule {}

export const MCP: Endpoint = {
  name: 'mcp',
  module: McpModule,
  routes: MCP_ROUTES,
  takesCalls: true,
  bodyLimit: 'request_bytes',
  malformed: unreadable,
  refuse(reply, refusal, status = refusal.httpStatus) {
    const error =
      refusal.name === 'MALFORMED_ENVELOPE'
        ? invalidRequest(refusal.message, status)
        : RpcError.of(refusal, status);
    new Responder(reply.hijack().raw).fail(error);
  },
};
