export { abilitiesOf } from './mcp/abilities.ts';
export type { ClientChannel, Channel, Client, Round } from './client-channel.ts';
export { Cancellation } from './cancellation.ts';
export { Connectors } from './connectors.ts';
export { mirroredValue, mirrorsOf } from './mcp/http/mirrored-headers.ts';
export { type Listing, LISTINGS, type Operation } from './operations.ts';
export { IMPLEMENTATION, LEGACY_VERSIONS, LOG_LEVELS, META, MODERN } from './mcp/protocol.ts';
export { mayHaveRun, type Tool, UNKNOWN_TOOL } from './tool.ts';
export type { Reply } from './mcp/transport.ts';
