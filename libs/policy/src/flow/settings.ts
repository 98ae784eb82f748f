import { isJsonObject, type Json } from '#json';
import { compileToolSettings } from '../tool-settings.ts';
import { BUILT_IN_TOOLS, SERVER_PROFILES } from './profiles.ts';
import type { FlowSettings } from './schema.ts';

/** What a connector offers besides its tools. */
const OPERATION = /^(?:resources|prompts|completion)\//;

/** The settings that a local tool has unless the config gives others. */
export const localDefaults: (tool: string) => FlowSettings = compileToolSettings(BUILT_IN_TOOLS);

/**
 * The same for the tools of a server that lists `names`: from its profile, else from a tool's pinned annotations.
 * What neither says is left out, and the tool then counts as a `send` that returns `untrusted`.
 */
export function serverDefaults(names: readonly string[]): (tool: string, annotations?: Json) => FlowSettings {
  const profile = SERVER_PROFILES.find(({ lists }) => lists.every((name) => names.includes(name)));
  const fromProfile = compileToolSettings(profile?.tools ?? {});
  return (tool, annotations) =>
    OPERATION.test(tool) && !names.includes(tool)
      ? { effect: 'read' }
      : { ...fromAnnotations(annotations), ...fromProfile(tool) };
}

// MCP's defaults are the cautious ones: a tool is destructive and open to the world unless it says otherwise.
function fromAnnotations(annotations: Json | undefined): FlowSettings {
  if (!isJsonObject(annotations)) return {};
  const { readOnlyHint, destructiveHint, openWorldHint } = annotations;
  const returns = openWorldHint === false ? { returns: [] } : {};
  if (readOnlyHint === true) return { ...returns, effect: 'read' };
  if (destructiveHint === true) return { ...returns, effect: 'destroy' };
  return destructiveHint === false && openWorldHint === false ? { ...returns, effect: 'write' } : returns;
}
