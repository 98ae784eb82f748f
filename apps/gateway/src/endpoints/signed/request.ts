import { ExactNumber, isJsonObject, type Json, type JsonObject } from '#json';
import type { Refusal } from '#refusal';
import { malformed } from '#seal';
import type { ToolCall } from '../../pipeline/tool-call.ts';

const MAX_NAME_LENGTH = 256;

export type Request = { method: 'tools/list' } | ({ method: 'tools/call' } & Omit<ToolCall, 'caller'>);

export function requestId({ id }: JsonObject): Json {
  return typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber ? id : null;
}

/** Reads the JSON-RPC request in a verified envelope. */
export function readRequest(payload: JsonObject): Request | Refusal {
  const { jsonrpc, method, params } = payload;
  if (jsonrpc !== '2.0') return malformed('payload.jsonrpc must be "2.0"');
  if (requestId(payload) === null) return malformed('payload.id must be a string or a number');
  if (method === 'tools/list') return { method };
  if (method !== 'tools/call') return malformed('payload.method must be "tools/call" or "tools/list"');

  if (!isJsonObject(params)) return malformed('payload.params must be an object');
  const { name: tool } = params;
  if (typeof tool !== 'string' || tool === '' || tool.length > MAX_NAME_LENGTH) {
    return malformed(`payload.params.name must be a string of 1 to ${MAX_NAME_LENGTH} characters`);
  }
  const args = params['arguments'] ?? {};
  if (!isJsonObject(args)) return malformed('payload.params.arguments must be an object');
  return { method, tool, args, params };
}
