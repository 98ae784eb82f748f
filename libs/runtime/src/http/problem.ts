import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { log } from '../log.ts';
import { Problem } from '../problem.ts';

type Described = Pick<Problem, 'status' | 'detail' | 'errors'>;

/** Answers as RFC 9457 says. */
export function sendProblem(reply: FastifyReply, { status, detail, errors }: Described): void {
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply
    .code(status)
    .type('application/problem+json')
    .send({ type: 'about:blank', title: STATUS_CODES[status], status, detail, errors });
}

/** A guard, pipe or interceptor can end a request only by throwing: it throws this. */
export class ProblemException extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(keepOpen(host.switchToHttp().getResponse()), describe(error));
  }
}

/** Fastify hangs up on a body that it refuses, and a client that is still sending then misses the answer. */
export function keepOpen(reply: FastifyReply): FastifyReply {
  return reply.removeHeader('connection');
}

function describe(error: unknown): Described {
  if (error instanceof ProblemException) return error.problem;
  const status = requestFaultStatus(error);
  if (status && error instanceof Error) return { status, detail: error.message, errors: [] };
  log.error({ err: error }, 'a request failed');
  return { status: 500, detail: 'The request failed. The log of the service says why.', errors: [] };
}

/** The status of an error that Nest or Fastify raised because the request itself is at fault. */
export function requestFaultStatus(error: unknown): number | undefined {
  const status =
    error instanceof HttpException
      ? error.getStatus()
      : (error as { statusCode?: number } | null)?.statusCode;
  return status !== undefined && status >= 400 && status < 500 ? status : undefined;
}
