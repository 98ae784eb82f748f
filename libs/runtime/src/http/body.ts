import { type Json, JsonError, parseJson } from '#json';
import { parseJsonYielding } from '../large-json.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a request's bytes as JSON. The message of an error completes the words "The body is". */
export function readJsonBody(body: Uint8Array | undefined, maxDepth: number): Json | JsonError {
  try {
    return parseJson(utf8.decode(body), maxDepth);
  } catch (error) {
    return asJsonError(error);
  }
}

/** The same for a body that may be large. If it takes long, the answer is a promise, and other calls go on. */
export function readJsonBodyYielding(
  body: Uint8Array | undefined,
  maxDepth: number,
): Json | JsonError | Promise<Json | JsonError> {
  try {
    const json = parseJsonYielding(utf8.decode(body), maxDepth);
    return json instanceof Promise ? json.catch(asJsonError) : json;
  } catch (error) {
    return asJsonError(error);
  }
}

function asJsonError(error: unknown): JsonError {
  return error instanceof JsonError ? error : new JsonError('syntax', 'not valid UTF-8');
}
