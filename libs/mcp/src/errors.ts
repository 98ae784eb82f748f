import type { JsonObject } from '#json';
import type { Refusal } from '#refusal';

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

export const METHOD_NOT_FOUND = { error: { code: CODES.methodNotFound, message: 'Method not found' } };

/** A refused tool call is a tool error, since that is what a model gets to read. */
export function toolError(refusal: Refusal): JsonObject {
  const text = `${refusal.name}: ${refusal.message}`;
  return { content: [{ type: 'text', text }], isError: true, _meta: refusalMeta(refusal) as JsonObject };
}

export function refusalMeta({ code, name, details }: Refusal): object {
  return { 'callward/error': { code, name, details } };
}
