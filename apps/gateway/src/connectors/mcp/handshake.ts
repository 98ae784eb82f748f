import type { DiscoverResult, InitializeRequestParams, InitializeResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { isJsonObject, type JsonObject } from '#json';
import { capabilitiesOf, IMPLEMENTATION, LEGACY_VERSIONS, META, MODERN } from '#mcp';

export function initializeParams(capabilityFlags: number): JsonObject {
  const capabilities = capabilitiesOf(capabilityFlags);
  return {
    protocolVersion: LEGACY_VERSIONS[0],
    capabilities,
    clientInfo: IMPLEMENTATION,
  } satisfies InitializeRequestParams;
}

export function modernMeta(capabilityFlags: number, logLevel?: string): JsonObject {
  return {
    [META.version]: MODERN,
    [META.capabilities]: capabilitiesOf(capabilityFlags),
    [META.clientInfo]: IMPLEMENTATION,
    ...(logLevel && { [META.logLevel]: logLevel }),
  };
}

// The SDK's own schemas would refuse a server over one stray field, such as `"listChanged": null`.
const description = z.object({
  capabilities: z.custom<JsonObject>(isJsonObject).catch({}),
  instructions: z.string().optional().catch(undefined),
});

export const initializeResult = description.extend({
  protocolVersion: z.enum(LEGACY_VERSIONS),
}) satisfies z.ZodType<Partial<InitializeResult>>;

export const discoverResult = description.extend({
  supportedVersions: z.array(z.string()).refine((versions) => versions.includes(MODERN)),
}) satisfies z.ZodType<Partial<DiscoverResult>>;
