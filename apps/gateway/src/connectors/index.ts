export { Connectors } from './connectors.ts';
export type { Tool } from './tool.ts';
