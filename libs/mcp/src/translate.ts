import { isJsonObject, type Json, type JsonObject } from '#json';
import { CODES } from './errors.ts';

/** A JSON-RPC response, less its id. */
export type Reply = { result: Json } | { error: Json };

/** What differs by caller may be cached by nobody else, and a change of rules takes effect at once. */
export const UNCACHED = { ttlMs: 0, cacheScope: 'private' };

const CACHEABLE = /^(?:server\/discover|resources\/read|.*\/list)$/;

/** Puts a reply in the terms of the client's era, which need not be the server's. All else stays as it is. */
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
