import { isJsonObject, type Json, type JsonObject } from '#json';
import { isReservedMeta } from '#mcp';

// Some servers ignore the case of keys.
const TRACE_CONTEXT = /^(?:traceparent|tracestate|baggage)$/iu;

/** The agent's `_meta`, less the keys of the protocol, and then the gateway's own. `traceparent` replaces its trace context. */
export function callMeta(meta: Json | undefined, own: JsonObject, traceparent?: string): JsonObject {
  const ours = traceparent ? { ...own, traceparent } : own;
  if (!isJsonObject(meta)) return ours;
  const isOurs = (key: string) => isReservedMeta(key) || (traceparent && TRACE_CONTEXT.test(key));
  return { ...Object.fromEntries(Object.entries(meta).filter(([key]) => !isOurs(key))), ...ours };
}
