import { ExactNumber, isJsonObject, type Json, JsonError, type JsonObject } from '#json';
import { CODES } from '#mcp';
import { readJsonBodyYielding } from '#runtime/http';
import type { ToolReply } from '../../pipeline/tool-call.ts';
import { invalidRequest, RpcError } from './rpc-error.ts';

export type RequestId = string | number | ExactNumber;

export type Message =
  | { kind: 'request'; id: RequestId; method: string; params: JsonObject }
  | { kind: 'notification'; id?: undefined; method: string; params: JsonObject }
  | { kind: 'answer'; id: RequestId; reply: ToolReply };

export function isRequestId(id: Json | undefined): id is RequestId {
  return typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber;
}

/** A promise only for a large body. */
export function readMessage(
  body: Buffer | undefined,
  maxDepth: number,
): Message | RpcError | Promise<Message | RpcError> {
  const json = readJsonBodyYielding(body, maxDepth);
  return json instanceof Promise ? json.then(messageOf) : messageOf(json);
}

export function messageOf(json: Json | JsonError): Message | RpcError {
  if (json instanceof JsonError) return new RpcError(400, CODES.parse, `The body is ${json.message}.`);
  if (Array.isArray(json))
    return invalidRequest('Batches are not supported. Send one message in each request.');
  if (!isJsonObject(json) || json['jsonrpc'] !== '2.0')
    return invalidRequest('The body must be a JSON-RPC 2.0 message.');

  const { id, method, params = {}, result, error } = json;
  if (id !== undefined && !isRequestId(id)) return invalidRequest('"id" must be a string or a number.');
  if (method === undefined && id !== undefined) {
    if (error) return { kind: 'answer', id, reply: { error } };
    if (result) return { kind: 'answer', id, reply: { result } };
  }
  if (typeof method !== 'string') return invalidRequest('"method" must be a string.');
  if (!isJsonObject(params)) return invalidRequest('"params" must be an object.');
  if (id !== undefined) return { kind: 'request', id, method, params };
  if (!method.startsWith('notifications/')) return invalidRequest('A request needs an "id".');
  return { kind: 'notification', method, params };
}

export function metaOf({ _meta: meta }: JsonObject): JsonObject | undefined {
  return isJsonObject(meta) ? meta : undefined;
}
