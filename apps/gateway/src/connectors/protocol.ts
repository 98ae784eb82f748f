import { z } from 'zod';
import { isJsonObject, type JsonObject } from '#json';

/** The revision with no handshake: every request carries `MODERN_META`. */
export const MODERN = '2026-07-28';
const NEWEST_LEGACY = '2025-11-25';

const clientInfo = { name: 'callward', version: '1' };

// No capability is offered, so a server has no ground to ask for sampling, roots, elicitation or a task.
export const INITIALIZE: JsonObject = { protocolVersion: NEWEST_LEGACY, capabilities: {}, clientInfo };

export const MODERN_META: JsonObject = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': clientInfo,
};

export const initializeResult = z.object({
  protocolVersion: z.enum([NEWEST_LEGACY, '2025-06-18', '2025-03-26', '2024-11-05']),
});

export const discoverResult = z.object({
  supportedVersions: z.array(z.string()).refine((versions) => versions.includes(MODERN)),
});

export const toolsPage = z.object({
  tools: z.array(z.unknown()).transform((tools) => tools.filter(isJsonObject)),
  nextCursor: z.string().nullish(),
});
