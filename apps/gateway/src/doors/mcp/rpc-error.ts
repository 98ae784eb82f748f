import type { JsonObject } from '#json';
import type { Refusal } from '#seal';

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  sessionNotFound: -32001,
  legacyResourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  legacyUrlElicitation: -32042,
} as const;

/** A JSON-RPC error of the door's own, with the HTTP status that carries it. */
export class RpcError {
  constructor(
    readonly status: number,
    readonly code: number,
    readonly message: string,
    readonly data?: object,
  ) {}

  static of(refusal: Refusal, status = 200): RpcError {
    return new RpcError(status, refusal.code, refusal.message, refusalMeta(refusal));
  }
}

export function invalidRequest(message: string, status = 400): RpcError {
  return new RpcError(status, CODES.invalidRequest, message);
}

export function invalidParams(message: string, status = 200): RpcError {
  return new RpcError(status, CODES.invalidParams, message);
}

/** A refused tool call is a tool error, since that is what a model gets to read. */
export function toolError(refusal: Refusal): JsonObject {
  const text = `${refusal.name}: ${refusal.message}`;
  return { content: [{ type: 'text', text }], isError: true, _meta: refusalMeta(refusal) as JsonObject };
}

function refusalMeta({ code, name, details }: Refusal): object {
  return { 'callward/error': { code, name, details } };
}
