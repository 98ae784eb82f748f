import type { Limits, ToolsConfig } from '#config';
import type { ActionTargets } from '#policy';

/** What `control` needs of the config file, for any provider to ask for. A reload replaces each field. */
export abstract class ControlSettings {
  abstract limits: Limits;
  abstract actionTargets: (workspace: string) => ActionTargets;
  abstract tools: ToolsConfig;
}
