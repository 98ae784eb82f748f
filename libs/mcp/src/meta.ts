const RESERVED_PREFIX = /(?:^|\.)(?:modelcontextprotocol|mcp|callward)(?:\.|$)/;

/** Whether a key of `_meta` belongs to the protocol or to Callward, in any case: some servers ignore case. */
export function isReservedMeta(written: string): boolean {
  const key = written.toUpperCase().toLowerCase();
  const slash = key.indexOf('/');
  return slash === -1
    ? key === 'progresstoken' || key === '__proto__'
    : RESERVED_PREFIX.test(key.slice(0, slash));
}
