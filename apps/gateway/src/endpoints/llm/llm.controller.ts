import { All, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LlmEndpoint } from './llm-endpoint.ts';

export const LLM_ROUTE = '/llm/*';

@Controller()
export class LlmController {
  constructor(private readonly endpoint: LlmEndpoint) {}

  @All(LLM_ROUTE)
  serve(@Req() request: FastifyRequest<{ Body?: Buffer }>, @Res() reply: FastifyReply): Promise<void> {
    const served = this.endpoint.serve(request.raw, request.reservation, request.body, reply.hijack().raw);
    // A stream lasts long, and must not keep its conversation in memory.
    request.body = undefined;
    return served;
  }
}
