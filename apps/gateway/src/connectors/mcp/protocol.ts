import { z } from 'zod';
import { isJsonObject, type JsonObject } from '#json';
import { LEGACY_VERSIONS, META, MODERN } from '#mcp';
import { capabilitiesOf } from './abilities.ts';
import type { Reply } from './transport.ts';

export { LEGACY_VERSIONS, META, MODERN };

export const IMPLEMENTATION = { name: 'callward', version: '1' };

/** Least severe first. */
export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];

export const METHOD_NOT_FOUND = { error: { code: -32601, message: 'Method not found' } } satisfies Reply;

export function initializeParams(abilities: number): JsonObject {
  const capabilities = capabilitiesOf(abilities);
  return { protocolVersion: LEGACY_VERSIONS[0], capabilities, clientInfo: IMPLEMENTATION };
}

export function modernMeta(abilities: number, logLevel?: string): JsonObject {
  return {
    [META.version]: MODERN,
    [META.capabilities]: capabilitiesOf(abilities),
    [META.clientInfo]: IMPLEMENTATION,
    ...(logLevel && { [META.logLevel]: logLevel }),
  };
}

const description = z.object({
  capabilities: z.custom<JsonObject>(isJsonObject).catch({}),
  instructions: z.string().optional().catch(undefined),
});

/** What a server says of itself in its handshake. */
export type Description = z.output<typeof description>;

export const initializeResult = description.extend({ protocolVersion: z.enum(LEGACY_VERSIONS) });

export const discoverResult = description.extend({
  supportedVersions: z.array(z.string()).refine((versions) => versions.includes(MODERN)),
});
