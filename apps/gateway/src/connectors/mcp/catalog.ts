import type { ConnectorConfig } from '#config';
import { isJsonObject, type JsonObject, stringifyJson } from '#json';
import { compileToolSettings, lazyArgumentCheck } from '#policy';
import type { Refusal } from '#refusal';
import { log } from '#runtime';
import { describeTool, type ObservedTool } from '#state';
import { type ConnectorPins, NOT_PINNED } from '../pins/connector-pins.ts';
import type { ClientChannel } from '../client-channel.ts';
import { type Mirror, mirrorsOf } from './http/mirrored-headers.ts';
import type { Secrets } from '../credentials/secrets.ts';
import { type Precondition, type Tool, UNKNOWN_TOOL } from '../tool.ts';

type Call = (
  name: string,
  mirrors: readonly Mirror[],
  params: JsonObject,
  clientChannel: ClientChannel | undefined,
  precondition: Precondition,
  traceparent: string | undefined,
) => ReturnType<Tool['call']>;

interface Entry {
  tool: Tool;
  text: string;
  observed: ObservedTool;
}

/**
 * A connector's tools as last listed, less those that their pins close. A `Tool` stays the same object for as
 * long as its definition is the same.
 */
export class Catalog {
  private entries = new Map<string, Entry>();
  private complaints = new Set<string>();
  private readonly settingsFor;

  constructor(
    private readonly connector: string,
    private readonly config: ConnectorConfig,
    private readonly secrets: Secrets,
    private readonly call: Call,
    private readonly pins?: ConnectorPins,
  ) {
    this.settingsFor = compileToolSettings(config.tools);
  }

  /** Waits only for a tool that is being pinned for the first time. */
  find(name: string): Tool | Refusal | Promise<Tool | Refusal> {
    const found = this.findNow(name);
    return found === NOT_PINNED && this.pins ? this.pins.settle().then(() => this.findNow(name)) : found;
  }

  async list(): Promise<Tool[]> {
    if (this.observedTools().some((each) => this.pins?.refusal(each) === NOT_PINNED))
      await this.pins?.settle();
    return this.all();
  }

  all(): Tool[] {
    return [...this.entries.values()]
      .filter(({ observed }) => !this.pins?.refusal(observed))
      .map(({ tool }) => tool);
  }

  /** Of every tool, closed ones too. */
  observedTools(): ObservedTool[] {
    return Array.from(this.entries.values(), ({ observed }) => observed);
  }

  /** One unusable definition costs only its own tool. */
  replace(definitions: JsonObject[], mirrored: boolean): void {
    const entries: typeof this.entries = new Map();
    const complaints = new Set<string>();
    for (const definition of definitions.map((each) => this.secrets.mask(each))) {
      const { name: own, inputSchema } = definition;
      if (typeof own !== 'string' || own === '') {
        complaints.add('a tool with no name is left out');
        continue;
      }
      const name = `${this.connector}.${own}`;
      const mirrors = mirrorsOf(inputSchema) ?? (mirrored ? undefined : []);
      if (entries.has(name)) complaints.add(`a second tool named ${own} is left out`);
      else if (!mirrors) complaints.add(`${own} is left out: its x-mcp-header is invalid`);
      else entries.set(name, this.entry(name, own, definition, mirrors));
    }
    for (const key of Object.keys(this.config.tools)) {
      const unmatched = /^[^*]+$/.test(key) && !entries.has(`${this.connector}.${key}`);
      if (unmatched) complaints.add(`"tools" has settings for ${key}, which the server does not list`);
    }
    const fresh = [...complaints].filter((each) => !this.complaints.has(each));
    for (const each of fresh.slice(0, 20)) log.warn({ connector: this.connector }, each.slice(0, 300));
    this.entries = entries;
    this.complaints = complaints;
    this.pins?.listed(this.observedTools());
  }

  private findNow(name: string): Tool | Refusal {
    const entry = this.entries.get(name);
    return entry ? (this.pins?.refusal(entry.observed) ?? entry.tool) : UNKNOWN_TOOL;
  }

  private entry(name: string, own: string, definition: JsonObject, mirrors: Mirror[]): Entry {
    const text = stringifyJson(definition);
    const previous = this.entries.get(name);
    if (previous?.text === text) return previous;
    const { inputSchema } = definition;
    const observed = {
      workspace: this.config.workspace,
      connector: this.connector,
      ...describeTool(own, definition),
    };
    const closedNow = () => this.pins?.refusal(this.entries.get(name)?.observed ?? observed);
    const tool: Tool = {
      name,
      connector: this.connector,
      definition,
      inputSchema: isJsonObject(inputSchema) ? inputSchema : undefined,
      checkArguments: isJsonObject(inputSchema)
        ? lazyArgumentCheck(inputSchema, this.config.strict)
        : undefined,
      settings: this.settingsFor(own),
      // The definition may have changed while the call was being judged and recorded.
      call: (params, clientChannel, precondition, traceparent) => {
        const closed = closedNow();
        if (closed) return Promise.resolve(closed);
        return this.call(
          own,
          mirrors,
          params,
          clientChannel,
          () => precondition?.() ?? closedNow(),
          traceparent,
        );
      },
    };
    return { tool, text, observed };
  }
}
