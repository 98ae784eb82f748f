import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** Each service that listens provides its own. */
export abstract class Readiness {
  /** What keeps the service from serving, if anything does. Anyone may read it. */
  abstract notReadyReason(): string | undefined | Promise<string | undefined>;
}

@Controller()
export class HealthController {
  /** Set by `listen`. */
  isStopping = false;

  constructor(private readonly readiness: Readiness) {}

  @Get('healthz')
  alive() {
    return { status: 'ok' };
  }

  @Get('readyz')
  async ready(@Res() reply: FastifyReply): Promise<void> {
    const reason = this.isStopping ? 'stopping' : await this.readiness.notReadyReason();
    reply.code(reason ? 503 : 200).send(reason ? { status: 'unavailable', reason } : { status: 'ok' });
  }
}
