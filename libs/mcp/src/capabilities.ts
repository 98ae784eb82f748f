import { isJsonObject, type Json, type JsonObject } from '#json';

// The client capabilities that are passed on to servers, one bit each. MCP session ids hold these bits.
const CAPABILITIES: readonly (readonly [kind: string, option?: string])[] = [
  ['elicitation'],
  ['elicitation', 'form'],
  ['elicitation', 'url'],
  ['sampling'],
  ['sampling', 'tools'],
  ['sampling', 'context'],
  ['roots'],
];

const NEEDED_FOR = new Map<unknown, number>([
  ['elicitation/create', capabilityFlagsOf({ elicitation: {} })],
  ['sampling/createMessage', capabilityFlagsOf({ sampling: {} })],
  ['roots/list', capabilityFlagsOf({ roots: {} })],
]);

/** The `capabilities` that a client declares, as a bit set. */
export function capabilityFlagsOf(capabilities: Json | undefined): number {
  return flagsWhere((kind, option) => {
    const declared = isJsonObject(capabilities) ? capabilities[kind] : undefined;
    return isJsonObject(declared) && (!option || isJsonObject(declared[option]));
  });
}

export function capabilitiesOf(flags: number): JsonObject {
  const capabilities: Record<string, JsonObject> = {};
  for (const [bit, [kind, option]] of CAPABILITIES.entries()) {
    if (flags & (1 << bit)) capabilities[kind] = { ...capabilities[kind], ...(option && { [option]: {} }) };
  }
  return capabilities;
}

/** Whether a server may send this request to a client with these capabilities. */
export function supportsRequest(flags: number, method: unknown): boolean {
  return (flags & (NEEDED_FOR.get(method) ?? 0)) !== 0;
}

export function flagsWhere(test: (kind: string, option?: string) => boolean): number {
  return CAPABILITIES.reduce(
    (flags, [kind, option], bit) => (test(kind, option) ? flags | (1 << bit) : flags),
    0,
  );
}
