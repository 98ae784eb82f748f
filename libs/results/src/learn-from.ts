import { isJsonObject, type Json, stringifyJson } from '#json';
import { type Learned, learnFromResult } from '#policy';
import { jsonIn } from './presenter/json-text.ts';
import { anyEnds, Branch, underItems, underKey } from './presenter/paths.ts';

/** The targets and links that an MCP result, or error, makes known. An error has no trusted fields. */
export function learnFrom(
  flow: Parameters<typeof learnFromResult>[0],
  reply: { result: Json } | { error: Json },
  trustedFields: readonly string[] = [],
): Learned {
  if ('error' in reply) return learnFromResult(flow, reply.error, []);
  const paths = Branch.of(trustedFields);
  const trusted = paths.length > 0 ? dataOf(reply.result).flatMap((data) => valuesAt(data, paths)) : [];
  return learnFromResult(flow, reply.result, trusted);
}

/** Beside structured content, a text block may be anybody's words, even if they look like JSON. */
function dataOf(result: Json): Json[] {
  if (!isJsonObject(result) || result['isError']) return [];
  const { structuredContent, content } = result;
  if (structuredContent !== undefined && structuredContent !== null) return [structuredContent];
  return (Array.isArray(content) ? content : []).map((block) =>
    isJsonObject(block) && typeof block['text'] === 'string' ? (jsonIn(block['text']) ?? null) : null,
  );
}

/** Only a text or a number at the very end of a path counts, and nothing that is nested below it. */
function valuesAt(value: Json, paths: readonly Branch[]): string[] {
  if (paths.length === 0 || value === null || typeof value === 'boolean') return [];
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, underItems(paths)));
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([key, item]) => valuesAt(item, underKey(paths, key)));
  return anyEnds(paths) ? [typeof value === 'string' ? value : stringifyJson(value)] : [];
}
