import { type ArgumentsHost, Catch } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { keepOpen, ProblemFilter, requestFaultStatus } from '#runtime/http';
import { Rejection, Rejections } from '../audit/rejections.ts';
import { findEndpoint } from './endpoints.ts';

const FAULT = new Refusal(
  'UPSTREAM_FAILED',
  'The gateway failed while it served this call. The tool may have run.',
);

/** Answers a request that failed outside its endpoint, such as one that is too large, in that endpoint's own form. */
@Catch()
export class FaultFilter extends ProblemFilter {
  constructor(private readonly rejections: Rejections) {
    super();
  }

  override catch(error: unknown, host: ArgumentsHost): void {
    const reply = keepOpen(host.switchToHttp().getResponse<FastifyReply>());
    const { url, bodyLimit } = reply.request.routeOptions;
    const endpoint = findEndpoint(url);
    if (!endpoint) return super.catch(error, host);
    const status = requestFaultStatus(error);
    if (!status) {
      log.error({ err: error }, 'a call failed');
      return endpoint.refuse(reply, FAULT);
    }
    const isTooLarge = status === 413;
    const refusal = endpoint.malformed(
      isTooLarge ? `it is over ${bodyLimit} bytes` : 'its HTTP headers do not fit its body',
    );
    this.rejections.record(new Rejection(refusal, undefined, { door: endpoint.name }));
    endpoint.refuse(reply, refusal, isTooLarge ? 413 : 400);
  }
}
