import type { FastifyInstance } from 'fastify';
import { DEFAULT_MAX_DEPTH, JsonError, stringifyJson } from '#json';
import { Problem } from '#runtime';
import { ProblemException, readJsonBody } from '#runtime/http';

/** Reads requests and prints replies so that every number keeps its digits. An empty body is no body. */
export function useExactJson(fastify: FastifyInstance): void {
  fastify.addContentTypeParser<Buffer>('application/json', { parseAs: 'buffer' }, (_, bytes, done) => {
    const body = bytes.length === 0 ? undefined : readJsonBody(bytes, DEFAULT_MAX_DEPTH);
    if (!(body instanceof JsonError)) return done(null, body);
    done(new ProblemException(new Problem('invalid', `The body is ${body.message}.`)));
  });
  fastify.setReplySerializer((payload) => stringifyJson(payload));
}
