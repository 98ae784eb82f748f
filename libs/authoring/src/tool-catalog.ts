import type { ToolsConfig, ToolSettings } from '#config';
import type { JsonObject } from '#json';
import {
  buildCall,
  compileToolSettings,
  dottedName,
  lazyArgumentCheck,
  Skills,
  type Stage,
  withHookSettings,
} from '#policy';
import { takeResultOptions } from '#results';

/** A call as an agent sent it. */
export interface SentCall {
  tool: string;
  args: JsonObject;
  /** Whether it asks the evaluate hook. By default, if no connector has its prefix. */
  local?: boolean;
  destination?: string;
  cwd?: string;
  cost_cents?: number;
  /** By default `mcp`. */
  stage?: Stage;
  /** These two replace what the config says. */
  skill?: string;
  governed?: boolean;
}

/** A connector offers these besides its tools. */
const OPERATIONS = ['resources/read', 'prompts/get', 'completion/complete'];

/** What the config, and the connectors' definitions where they are at hand, say of one workspace's tools. */
export class ToolCatalog {
  readonly #connectors;
  readonly #localGlobs;
  readonly #local;
  readonly #skills;
  readonly #installation;

  constructor(
    { connectors, local_tools, skills, installation = {} }: ToolsConfig,
    private readonly workspace: string,
    private readonly schemas: ReadonlyMap<string, JsonObject> = new Map(),
  ) {
    const own = <Entry extends { workspace: string }>(entries: Record<string, Entry>) =>
      Object.entries(entries).filter(([, entry]) => entry.workspace === workspace);
    this.#connectors = new Map(
      own(connectors).map(([name, { tools, strict }]) => [
        name,
        { settingsFor: compileToolSettings(tools), strict },
      ]),
    );
    this.#localGlobs = own(local_tools).map(([glob]) => glob);
    this.#local = compileToolSettings(Object.fromEntries(own(local_tools)));
    this.#skills = new Skills(skills);
    this.#installation = installation;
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

  /** Looks the tool up as the gateway would, and builds the evaluator's input. */
  prepare({ tool: name, args, local, destination, cwd, cost_cents, stage = 'mcp', ...sent }: SentCall) {
    const tool = dottedName(name);
    const dot = tool.indexOf('.');
    const connector = dot > 0 ? this.#connectors.get(tool.slice(0, dot)) : undefined;
    const own = (local ?? !connector) ? this.#local(tool) : undefined;
    const configured: ToolSettings = own ?? connector?.settingsFor(tool.slice(dot + 1)) ?? {};
    const inputSchema = own ? own.input_schema?.schema : this.schemas.get(tool);
    const check = own
      ? own.input_schema?.check
      : inputSchema && lazyArgumentCheck(inputSchema, connector?.strict ?? true);
    const { destination_args, destinations = [] } = configured;

    // A tool's price, its schema's check and the options for its result apply only when it runs.
    const runs = stage === 'mcp';
    const settings = {
      ...(runs && configured),
      destination_args,
      destinations: destination ? [...destinations, destination] : destinations,
    };
    const {
      skill = this.#skills.ownerOf(this.workspace, tool),
      governed = !own || own.workspace !== undefined,
    } = sent;
    return buildCall(
      {
        tool,
        args,
        skill,
        reportedCents: cost_cents,
        emitted: stage === 'response' ? { governed } : undefined,
      },
      { inputSchema, checkArguments: runs ? check : undefined, settings },
      takeResultOptions(args, settings),
      {
        cwd,
        installation: cwd === undefined ? this.#installation : withHookSettings(this.#installation, cwd),
      },
    );
  }
}
