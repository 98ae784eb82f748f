import type { FastifyReply } from 'fastify';
import { stringifyJson } from '#json';
import { type Refusal, retryAfterOf } from '#refusal';
import { type ErrorReply, errorReply } from '#seal';

export function sendResponse(reply: FastifyReply, { status, body }: { status: number; body: object }): void {
  const { error } = body as Partial<ErrorReply>;
  const wait = error && retryAfterOf(error);
  if (wait) reply.header('retry-after', wait);
  reply.code(status).header('content-type', 'application/json; charset=utf-8').send(stringifyJson(body));
}

export function sendRefusal(reply: FastifyReply, refusal: Refusal, status = refusal.httpStatus): void {
  sendResponse(reply, { status, body: errorReply(refusal) });
}
