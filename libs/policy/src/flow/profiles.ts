import type { FlowSettings } from './schema.ts';

/** The shipped settings of a well-known server's tools. */
export interface Profile {
  name: string;
  /** A server has this profile if it lists all of these tools. */
  lists: readonly string[];
  /** By name or glob. */
  tools: Record<string, FlowSettings>;
}

export const SERVER_PROFILES: readonly Profile[] = [];

/** The shipped settings of coding agents' built-in tools, by name or glob. */
export const BUILT_IN_TOOLS: Record<string, FlowSettings> = {};
