import { isJsonObject, type Json, type JsonObject } from '#json';
import { isReservedMeta } from '#mcp';

// `task` would move the result to a later request, and the next two carry input that no rule has read.
const NOT_THE_AGENTS = ['name', 'arguments', '_meta', 'task', 'inputresponses', 'requeststate', '__proto__'];
const TRACE_CONTEXT = ['traceparent', 'tracestate', 'baggage'];

/** The `params` of a `tools/call` for upstream: the agent's own, less whatever would take the call past inspection. */
export function callParams(params: JsonObject, name: string): JsonObject {
  const { arguments: args } = params;
  const sent: JsonObject = args === undefined ? { name } : { name, arguments: args };
  for (const key in params) {
    if (key === 'name' || key === 'arguments' || NOT_THE_AGENTS.includes(fold(key))) continue;
    sent[key] = params[key] ?? null;
  }
  return sent;
}

/** The agent's `_meta`, less the keys of the protocol, and then the gateway's own. `traceparent` replaces its trace context. */
export function callMeta(meta: Json | undefined, own: JsonObject, traceparent?: string): JsonObject {
  const ours = traceparent ? { ...own, traceparent } : own;
  if (!isJsonObject(meta)) return ours;
  const isOurs = (key: string) => isReservedMeta(key) || (traceparent && TRACE_CONTEXT.includes(key));
  return { ...Object.fromEntries(Object.entries(meta).filter(([key]) => !isOurs(fold(key)))), ...ours };
}

// Some servers match keys without regard to case, and would read `Arguments` in place of what was checked.
function fold(key: string): string {
  return key.toUpperCase().toLowerCase();
}
