import { CODES, refusalMeta } from '#mcp';
import { type Refusal, retryAfterOf } from '#refusal';

/** A JSON-RPC error of the endpoint's own, with the HTTP status that carries it. */
export class RpcError {
  constructor(
    readonly status: number,
    readonly code: number,
    readonly message: string,
    readonly data?: object,
    readonly retryAfterSeconds?: number,
  ) {}

  static of(refusal: Refusal, status = 200): RpcError {
    return new RpcError(
      status,
      refusal.code,
      refusal.message,
      refusalMeta(refusal),
      status === 200 ? undefined : retryAfterOf(refusal),
    );
  }
}

export function invalidRequest(message: string, status = 400): RpcError {
  return new RpcError(status, CODES.invalidRequest, message);
}

export function invalidParams(message: string, status = 200): RpcError {
  return new RpcError(status, CODES.invalidParams, message);
}
