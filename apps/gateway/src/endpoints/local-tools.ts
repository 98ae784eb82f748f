import { Injectable } from '@nestjs/common';
import type { Config } from '#config';
import { compileToolSettings, localDefaults } from '#policy';
import { type Tool, UNKNOWN_TOOL } from '../connectors/tool.ts';
import { GatewaySettings } from '../settings.ts';

type Settings = Partial<Config['local_tools'][string]>;

/** The tools that agents run themselves. Any name is one; the config may say more about it. */
@Injectable()
export class LocalTools {
  readonly #byWorkspace = new Map<string, (tool: string) => Settings>();

  constructor(settings: GatewaySettings) {
    this.#configure(settings.current.local_tools);
    settings.onReload((next) => () => this.#configure(next.local_tools));
  }

  #configure(localTools: Config['local_tools']): void {
    this.#byWorkspace.clear();
    const entries = Object.entries(localTools);
    for (const workspace of new Set(entries.map(([, tool]) => tool.workspace))) {
      const own = entries.filter(([, tool]) => tool.workspace === workspace);
      this.#byWorkspace.set(workspace, compileToolSettings(Object.fromEntries(own)));
    }
  }

  /** Whether the config names the tool. */
  has(workspace: string, name: string): boolean {
    return this.#byWorkspace.get(workspace)?.(name).workspace !== undefined;
  }

  /** A `destination` that the agent names is checked along with the tool's own, never in their place. */
  find(workspace: string, name: string, destination?: string): Tool {
    const {
      input_schema: input,
      destinations = [],
      ...settings
    } = this.#byWorkspace.get(workspace)?.(name) ?? {};
    return {
      name,
      connector: '',
      definition: {},
      inputSchema: input?.schema,
      checkArguments: input?.check,
      namedDestination: destination,
      settings: {
        ...localDefaults(name),
        ...settings,
        destinations: destination ? [...destinations, destination] : destinations,
      },
      call: () => Promise.resolve(UNKNOWN_TOOL),
    };
  }
}
