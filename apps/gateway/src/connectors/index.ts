export { Cancellation } from './cancellation.ts';
export type { ClientChannel, Channel, Client, Round } from './client-channel.ts';
export { Connectors } from './connectors.ts';
export type { Disk } from './mcp/stdio/disk.ts';
export { type Listing, LISTINGS, type Operation } from './operations.ts';
export { mayHaveRun, type Tool, UNKNOWN_TOOL } from './tool.ts';
