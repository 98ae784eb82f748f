import type { Json, JsonObject } from '#json';
import type { ErrorName, Refusal } from '#refusal';
import { PROTOCOL } from './envelope.ts';

export interface SuccessReply {
  protocol: typeof PROTOCOL;
  status: 'success';
  /** The JSON-RPC response. */
  payload: JsonObject;
}

export interface ErrorReply {
  protocol: typeof PROTOCOL;
  status: 'error';
  error: {
    code: number;
    name: ErrorName;
    message: string;
    timestamp: string;
    request_id: Json;
    details: Refusal['details'];
  };
}

/** The answer to opening a session. */
export interface SessionGrant {
  status: 'success';
  session_id: string;
  execution_id: string;
  security_token: string;
  expires_at: string;
}

export interface BearerGrant extends Omit<SessionGrant, 'security_token'> {
  bearer_token: string;
}

export function successReply(payload: JsonObject): SuccessReply {
  return { protocol: PROTOCOL, status: 'success', payload };
}

/** `requestId` is the JSON-RPC id of the refused request, where it could be read. */
export function errorReply({ code, name, message, details }: Refusal, requestId: Json = null): ErrorReply {
  const timestamp = new Date().toISOString();
  const error = { code, name, message, timestamp, request_id: requestId, details };
  return { protocol: PROTOCOL, status: 'error', error };
}

/** What `sessions` answers when a gateway asks for an agent. */
export type AgentReply<Value> = { value: Value } | { refusal: Pick<Refusal, 'name' | 'message' | 'details'> };
