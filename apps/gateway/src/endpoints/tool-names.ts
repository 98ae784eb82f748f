import { Injectable } from '@nestjs/common';
import { listedName, plainlyDotted, startOf } from '#mcp';
import { Connectors } from '../connectors/index.ts';

const CLIENT_PREFIX = 'mcp__';

/** The way back, from the name that a model uses to the dotted one that policy knows. */
@Injectable()
export class ToolNames {
  /** By `<workspace>.<listed name>`. */
  readonly #table = new Map<string, string>();

  constructor(private readonly connectors: Connectors) {}

  /** A name that the gateway does not list is read as `<x>__<tool>`, or left alone, for the rules to judge. */
  async resolve(workspace: string, name: string): Promise<string> {
    const dotted = plainlyDotted(name);
    if (dotted !== undefined) return dotted;
    const key = `${workspace}.${name}`;
    const known = this.#table.get(key);
    if (known) return known;

    const candidates = this.connectors.names(workspace).filter((each) => name.startsWith(startOf(each)));
    const tools = await Promise.all(candidates.map((each) => this.connectors.list(workspace, each)));
    const [found, rival] = tools.flat().filter((tool) => listedName(tool.name) === name);
    if (!found || rival) return name;
    this.#table.set(key, found.name);
    return found.name;
  }

  /** The same, for a name that an MCP client may have put `mcp__<server>__` in front of. */
  async resolveForModel(workspace: string, name: string): Promise<string> {
    const serverEnd = name.startsWith(CLIENT_PREFIX) ? name.indexOf('__', CLIENT_PREFIX.length) : -1;
    if (serverEnd === -1) return this.resolve(workspace, name);
    const listed = await this.resolve(workspace, name.slice(serverEnd + 2));
    // By the connector's name alone, so that a tool keeps its name while its connector is down.
    const dot = listed.indexOf('.');
    if (dot !== -1 && this.connectors.get(workspace, listed.slice(0, dot))) return listed;
    return `${name.slice(CLIENT_PREFIX.length, serverEnd)}.${name.slice(serverEnd + 2)}`;
  }
}
