import { isJsonObject, type Json, type JsonObject } from '#json';
import { CODES } from './errors.ts';

/** A JSON-RPC response, less its id. */
export type Reply = { result: Json } | { error: Json };

/** Results differ by caller and a change of rules takes effect at once, so they must not be cached. */
export const UNCACHED = { ttlMs: 0, cacheScope: 'private' };

const CACHEABLE = /^(?:server\/discover|resources\/read|.*\/list)$/;

/** Converts a reply to the client's protocol version, which may differ from the server's. */
export function translate({ modern, method }: { modern: boolean; method: string }, reply: Reply): Reply {
  if ('error' in reply)
    return isJsonObject(reply.error) ? { error: translateError(reply.error, modern, method) } : reply;
  const { result } = reply;
  if (!isJsonObject(result)) return reply;
  if (modern)
    return { result: { resultType: 'complete', ...result, ...(CACHEABLE.test(method) && UNCACHED) } };
  if (result['resultType'] === undefined) return reply;

  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, structuredContent, ...rest } = result;
  return { result: isJsonObject(structuredContent) ? { ...rest, structuredContent } : rest };
}

function translateError(error: JsonObject, modern: boolean, method: string): JsonObject {
  const { code, data } = error;
  if (modern && code === CODES.legacyResourceNotFound) return { ...error, code: CODES.invalidParams };
  if (modern && code === CODES.legacyUrlElicitation) return { ...error, code: CODES.internal };
  const notFound =
    method === 'resources/read' && code === CODES.invalidParams && isJsonObject(data) && data['uri'];
  return !modern && notFound ? { ...error, code: CODES.legacyResourceNotFound } : error;
}
