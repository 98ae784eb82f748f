import { All, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { McpEndpoint } from './mcp-endpoint.ts';
import { Responder } from './responder.ts';

export const MCP_ROUTES = ['/mcp', '/mcp/:connector'];

@Controller()
export class McpController {
  constructor(private readonly endpoint: McpEndpoint) {}

  @All(MCP_ROUTES)
  serve(
    @Req() {
      raw,
      params,
      body,
      reservation,
    }: FastifyRequest<{ Body?: Buffer; Params: { connector?: string } }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.endpoint.serve(
      raw,
      reservation,
      new Responder(reply.hijack().raw),
      params.connector || undefined,
      body,
    );
  }
}
