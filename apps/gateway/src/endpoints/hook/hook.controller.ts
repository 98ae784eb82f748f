import { Controller, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '#refusal';
import { sendResponse, sendRefusal } from '../seal-reply.ts';
import { HookEndpoint } from './hook-endpoint.ts';

export const HOOK_ROUTE = '/v1/evaluate';

@Controller()
export class HookController {
  constructor(private readonly endpoint: HookEndpoint) {}

  @Post(HOOK_ROUTE)
  async evaluate(
    @Req() request: FastifyRequest<{ Body?: Buffer }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const answer = await this.endpoint.evaluate(
      request.body,
      request.reservation,
      request.headers,
      () => reply.raw.destroyed,
    );
    if (answer instanceof Refusal) sendRefusal(reply, answer);
    else sendResponse(reply, { status: 200, body: answer });
  }
}
