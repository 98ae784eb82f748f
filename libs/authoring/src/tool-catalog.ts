import type { ToolsConfig, ToolSettings } from '#config';
import type { JsonObject } from '#json';
import { type Call, compileToolSettings, Skills, toMicrocents } from '#policy';
import { Refusal } from '#refusal';
import { takeResultOptions } from '#results';

/** A call as an agent sent it. */
export interface SentCall {
  tool: string;
  args: JsonObject;
  /** Whether it asks the evaluate hook. By default, if no connector has its prefix. */
  local?: boolean;
  destination?: string;
  cost_cents?: number;
}

export interface PricedCall {
  call: Call;
  microcents: number;
}

/** A connector offers these besides its tools. */
const OPERATIONS = ['resources/read', 'prompts/get', 'completion/complete'];

/** What the config, and the connectors' definitions where they are at hand, say of one workspace's tools. */
export class ToolCatalog {
  readonly #connectors;
  readonly #localGlobs;
  readonly #local;
  readonly #skills;

  constructor(
    { connectors, local_tools, skills }: ToolsConfig,
    private readonly workspace: string,
    private readonly schemas: ReadonlyMap<string, JsonObject> = new Map(),
  ) {
    const own = <Entry extends { workspace: string }>(entries: Record<string, Entry>) =>
      Object.entries(entries).filter(([, entry]) => entry.workspace === workspace);
    this.#connectors = new Map(
      own(connectors).map(([name, { tools }]) => [name, compileToolSettings(tools)]),
    );
    this.#localGlobs = own(local_tools).map(([glob]) => glob);
    this.#local = compileToolSettings(Object.fromEntries(own(local_tools)));
    this.#skills = new Skills(skills);
  }

  /** Names and globs. A connector whose tools are not `listed` may have any. */
  known(listed: ReadonlyMap<string, string[]> = new Map()): string[] {
    const connectors = [...new Set([...this.#connectors.keys(), ...listed.keys()])];
    return connectors
      .flatMap((name) => {
        const tools = listed.get(name) ?? [];
        return (tools.length > 0 ? [...tools, ...OPERATIONS] : ['*']).map((tool) => `${name}.${tool}`);
      })
      .concat(this.#localGlobs);
  }

  /** The call as the gateway would hand it to the evaluator. */
  prepare({ tool, args, local, destination, cost_cents = 0 }: SentCall): PricedCall {
    const dot = tool.indexOf('.');
    const connector = dot > 0 ? this.#connectors.get(tool.slice(0, dot)) : undefined;
    const own = (local ?? !connector) ? this.#local(tool) : undefined;
    const settings: ToolSettings = own ?? connector?.(tool.slice(dot + 1)) ?? {};
    const taken = takeResultOptions(args, settings);
    const call: Call = {
      tool,
      args: taken instanceof Refusal ? args : taken.args,
      skill: this.#skills.ownerOf(this.workspace, tool),
      inputSchema: own ? own.input_schema?.schema : this.schemas.get(tool),
      checkArguments: taken instanceof Refusal ? () => taken : own?.input_schema?.check,
      destinationArgs: settings.destination_args,
      destinations: destination ? [...(settings.destinations ?? []), destination] : settings.destinations,
    };
    return { call, microcents: toMicrocents(settings.cost_cents ?? 0) + toMicrocents(cost_cents) };
  }
}
