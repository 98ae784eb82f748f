import { type Json, JsonError, parseJson } from '#json';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a request's bytes as JSON. The message of an error completes the words "The body is". */
export function readJsonBody(body: Uint8Array | undefined, maxDepth: number): Json | JsonError {
  try {
    return parseJson(utf8.decode(body), maxDepth);
  } catch (error) {
    return error instanceof JsonError ? error : new JsonError('syntax', 'not valid UTF-8');
  }
}
