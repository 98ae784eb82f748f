import type { ToolSettings } from '#config';
import { isJsonObject, type JsonObject, stringifyJson } from '#json';
import { log } from '#service';
import { type Mirror, mirrorsOf } from './http/mirrored-headers.ts';
import type { Secrets } from './secrets.ts';
import { compileToolSettings } from './tool-settings.ts';
import type { Tool } from './tool.ts';

type Call = (name: string, mirrors: readonly Mirror[], params: JsonObject) => ReturnType<Tool['call']>;

/** A connector's tools as last listed. A `Tool` stays the same object for as long as its definition is the same. */
export class Catalog {
  private entries = new Map<string, { tool: Tool; text: string }>();
  private complaints = new Set<string>();
  private readonly settingsFor;

  constructor(
    private readonly connector: string,
    private readonly settings: Record<string, ToolSettings>,
    private readonly secrets: Secrets,
    private readonly call: Call,
  ) {
    this.settingsFor = compileToolSettings(settings);
  }

  get(name: string): Tool | undefined {
    return this.entries.get(name)?.tool;
  }

  all(): Tool[] {
    return Array.from(this.entries.values(), ({ tool }) => tool);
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
    for (const key of Object.keys(this.settings)) {
      const unmatched = /^[^*]+$/.test(key) && !entries.has(`${this.connector}.${key}`);
      if (unmatched) complaints.add(`"tools" has settings for ${key}, which the server does not list`);
    }
    const fresh = [...complaints].filter((each) => !this.complaints.has(each));
    for (const each of fresh.slice(0, 20)) log.warn({ connector: this.connector }, each.slice(0, 300));
    this.entries = entries;
    this.complaints = complaints;
  }

  private entry(
    name: string,
    own: string,
    definition: JsonObject,
    mirrors: Mirror[],
  ): { tool: Tool; text: string } {
    const text = stringifyJson(definition);
    const previous = this.entries.get(name);
    if (previous?.text === text) return previous;
    const { inputSchema } = definition;
    const tool: Tool = {
      name,
      connector: this.connector,
      definition,
      inputSchema: isJsonObject(inputSchema) ? inputSchema : undefined,
      settings: this.settingsFor(own),
      call: (params) => this.call(own, mirrors, params),
    };
    return { tool, text };
  }
}
