// Rules and presenters read MCP results, while a tool of the agent's own may return any JSON.
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';

function isMcpResult(value: Json): value is JsonObject {
  const content = isJsonObject(value) && value['content'];
  return Array.isArray(content) && content.every((block) => isJsonObject(block) && 'type' in block);
}

export function toMcpResult(value: Json, isError: boolean): JsonObject {
  const flag = isError ? { isError } : undefined;
  if (isMcpResult(value)) return { ...value, ...flag };
  if (typeof value === 'string') return { content: [{ type: 'text', text: value }], ...flag };
  return { content: [], structuredContent: value, ...flag };
}

/** `presented` in the form of `original`. Data that a presenter cut to text stays text. */
export function fromMcpResult(presented: Json, original: Json): Json {
  if (isMcpResult(original) || !isMcpResult(presented)) return presented;
  const { structuredContent, content } = presented;
  if (typeof original !== 'string' && structuredContent !== undefined) return structuredContent;
  const texts = (content as JsonObject[]).map(({ text = '' }) => text);
  return texts.map((text) => (typeof text === 'string' ? text : stringifyJson(text))).join('\n');
}
