import { Body, Controller, Ip, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { errorReply, Refusal, type SessionGrant } from '#seal';
import { Attestations } from './attestations.ts';
import { Refreshes } from './refreshes.ts';

/** The session routes that agents call. They answer in the form of SEAL. */
@Controller('v1/seal')
export class AgentsController {
  constructor(
    private readonly attestations: Attestations,
    private readonly refreshes: Refreshes,
  ) {}

  @Post('attest')
  async attest(@Res() reply: FastifyReply, @Ip() address: string, @Body() body?: Buffer): Promise<void> {
    send(reply.code(201), await this.attestations.attest(body, address));
  }

  @Post('refresh')
  async refresh(@Res() reply: FastifyReply, @Body() body?: Buffer): Promise<void> {
    send(reply.code(200), await this.refreshes.refresh(body));
  }
}

function send(reply: FastifyReply, answer: SessionGrant | Refusal): void {
  if (answer instanceof Refusal) {
    const wait = answer.details['retry_after_seconds'];
    if (typeof wait === 'number') reply.header('retry-after', wait);
    reply.code(answer.httpStatus).send(errorReply(answer));
  } else reply.header('cache-control', 'no-store').send(answer);
}
