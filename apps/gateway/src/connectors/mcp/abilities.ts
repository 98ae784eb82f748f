import type { ConnectorConfig } from '#config';
import { isJsonObject, type Json, type JsonObject } from '#json';

// What a server may ask of a client, one bit each. No other capability of a client is passed on.
const ABILITIES: readonly (readonly [kind: string, option?: string])[] = [
  ['elicitation'],
  ['elicitation', 'form'],
  ['elicitation', 'url'],
  ['sampling'],
  ['sampling', 'tools'],
  ['sampling', 'context'],
  ['roots'],
];

const NEEDED_FOR = new Map<unknown, number>([
  ['elicitation/create', abilitiesOf({ elicitation: {} })],
  ['sampling/createMessage', abilitiesOf({ sampling: {} })],
  ['roots/list', abilitiesOf({ roots: {} })],
]);

export function abilitiesOf(capabilities: Json | undefined): number {
  return bitsWhere((kind, option) => {
    const declared = isJsonObject(capabilities) ? capabilities[kind] : undefined;
    return isJsonObject(declared) && (!option || isJsonObject(declared[option]));
  });
}

export function capabilitiesOf(abilities: number): JsonObject {
  const capabilities: Record<string, JsonObject> = {};
  for (const [bit, [kind, option]] of ABILITIES.entries()) {
    if (abilities & (1 << bit))
      capabilities[kind] = { ...capabilities[kind], ...(option && { [option]: {} }) };
  }
  return capabilities;
}

export function mayAsk(abilities: number, method: unknown): boolean {
  return (abilities & (NEEDED_FOR.get(method) ?? 0)) !== 0;
}

/** What the connector's server may ask of a client that is able. */
export function permittedBy({ elicitation = true, sampling, roots }: ConnectorConfig): number {
  const on: Record<string, boolean> = { elicitation, sampling, roots };
  return bitsWhere((kind) => on[kind] === true);
}

/**
 * What the shared connection declares. Some servers list a tool only to a client that they can ask, but others
 * would then ask where they could have done without, so nothing is declared until the operator turns something on.
 */
export function declaredBy(config: ConnectorConfig): number {
  return config.elicitation || config.sampling || config.roots ? permittedBy(config) : 0;
}

function bitsWhere(holds: (kind: string, option?: string) => boolean): number {
  return ABILITIES.reduce((bits, [kind, option], bit) => (holds(kind, option) ? bits | (1 << bit) : bits), 0);
}
