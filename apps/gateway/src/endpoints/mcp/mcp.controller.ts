import { All, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Limits } from '#config';
import { CODES } from '#mcp';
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

/** For a request whose body could not be read. */
export function rejectMcp(reply: FastifyReply, status: number | undefined, limits: Limits): void {
  const message =
    status === 413 ? `The request is over ${limits.request_bytes} bytes.` : 'The request could not be read.';
  reply
    .code(status ?? 500)
    .send({ jsonrpc: '2.0', id: null, error: { code: CODES.invalidRequest, message } });
}
