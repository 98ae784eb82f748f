import { Controller, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { arrivalOf } from '../../telemetry/timeline.ts';
import { sendResponse } from '../seal-reply.ts';
import { cancelOnClose } from './cancel-on-close.ts';
import { SignedEndpoint } from './signed-endpoint.ts';

export const INVOKE_ROUTES = ['/v1/invoke', '/v1/seal/invoke'];

@Controller()
export class SignedController {
  constructor(private readonly endpoint: SignedEndpoint) {}

  @Post(INVOKE_ROUTES)
  async invoke(@Req() request: FastifyRequest<{ Body?: Buffer }>, @Res() reply: FastifyReply): Promise<void> {
    const channel = request.headers['callward-cancel'] === 'on-close' ? cancelOnClose(reply.raw) : undefined;
    const arrival = arrivalOf(request.headers);
    sendResponse(
      reply,
      await this.endpoint.invoke(
        request.body,
        request.reservation,
        arrival,
        () => reply.raw.destroyed,
        channel,
      ),
    );
  }
}
