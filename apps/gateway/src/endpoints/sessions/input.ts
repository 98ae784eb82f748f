import { JsonError } from '#json';
import { Problem } from '#runtime';
import { readJsonBody } from '#runtime/http';

const MAX_BODY_BYTES = 64 * 1024;
const MAX_BODY_DEPTH = 8;

/** The body of a request that goes on to `sessions`. */
export function readInput(body: Buffer | undefined) {
  if (body && body.length > MAX_BODY_BYTES) {
    return new Problem('too_large', `The body is over ${MAX_BODY_BYTES} bytes.`);
  }
  const input = readJsonBody(body, MAX_BODY_DEPTH);
  return input instanceof JsonError ? new Problem('invalid', `The body is ${input.message}.`) : input;
}
