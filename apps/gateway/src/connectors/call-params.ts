import { isJsonObject, type Json, type JsonObject } from '#json';

// `task` would move the result to a later request, and the next two carry input that no rule has read.
const NOT_THE_AGENTS = ['name', 'arguments', '_meta', 'task', 'inputresponses', 'requeststate', '__proto__'];
const RESERVED_PREFIX = /(?:^|\.)(?:modelcontextprotocol|mcp|callward)(?:\.|$)/;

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

/** The agent's `_meta`, less the keys of the protocol, and then the gateway's own. */
export function callMeta(meta: Json | undefined, own: JsonObject): JsonObject {
  const kept = isJsonObject(meta) && Object.entries(meta).filter(([key]) => !isReservedMeta(fold(key)));
  return kept ? { ...Object.fromEntries(kept), ...own } : own;
}

// Some servers match keys without regard to case, and would read `Arguments` in place of what was checked.
function fold(key: string): string {
  return key.toUpperCase().toLowerCase();
}

function isReservedMeta(key: string): boolean {
  const slash = key.indexOf('/');
  return slash === -1
    ? key === 'progresstoken' || key === '__proto__'
    : RESERVED_PREFIX.test(key.slice(0, slash));
}
