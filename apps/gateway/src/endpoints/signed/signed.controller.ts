import { Controller, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { stringifyJson } from '#json';
import { retryAfterOf } from '#refusal';
import type { ErrorReply } from '#seal';
import { arrivalOf } from '../../telemetry/timeline.ts';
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
    sendAnswer(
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

export function sendAnswer(reply: FastifyReply, { status, body }: { status: number; body: object }): void {
  const { error } = body as Partial<ErrorReply>;
  const wait = error && retryAfterOf(error);
  if (wait) reply.header('retry-after', wait);
  reply.code(status).header('content-type', 'application/json; charset=utf-8').send(stringifyJson(body));
}
