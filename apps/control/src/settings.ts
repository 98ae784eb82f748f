import type { Limits, ToolsConfig } from '#config';
import type { ActionTargets } from '#policy';

/** What `control` read at its start, for any provider to ask for. */
export class ControlSettings {
  constructor(
    readonly limits: Limits,
    /** Follows the config file when it is read again. */
    public actionTargets: (workspace: string) => ActionTargets,
    readonly tools: ToolsConfig,
  ) {}
}
