export { abilitiesOf } from './abilities.ts';
export type { Audience, Channel, Client, Round } from './audience.ts';
export { Cancellation } from './cancellation.ts';
export { Connectors } from './connectors.ts';
export { mirroredValue, mirrorsOf } from './http/mirrored-headers.ts';
export { type Listing, LISTINGS, type Operation } from './operations.ts';
export { IMPLEMENTATION, LEGACY_VERSIONS, LOG_LEVELS, META, MODERN } from './protocol.ts';
export { mayHaveRun, type Tool, UNKNOWN_TOOL } from './tool.ts';
export type { Reply } from './transport.ts';
