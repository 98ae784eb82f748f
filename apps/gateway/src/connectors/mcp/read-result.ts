import type { z } from 'zod';
import { stringifyJson } from '#json';
import { Failure, type UpstreamResponse } from '../upstream.ts';

/** A handshake or list request failed. `failure` is set if the server gave no response at all. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly failure?: Failure,
  ) {
    super(message);
  }
}

/** Parses the result of a handshake or list request, or throws a `RequestError`. */
export function readResult<T>(method: string, answer: UpstreamResponse | Failure, schema: z.ZodType<T>): T {
  if (answer instanceof Failure) throw new RequestError(answer.reason, answer);
  if ('error' in answer.reply)
    throw new RequestError(`refused ${method}: ${stringifyJson(answer.reply.error)}`);
  const { success, data } = schema.safeParse(answer.reply.result);
  if (!success) throw new RequestError(`answered ${method} in a form or version that Callward does not know`);
  return data;
}
