import { Injectable } from '@nestjs/common';
import { listedName, plainlyDotted, startOf } from '#mcp';
import { Connectors } from '../connectors/index.ts';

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
}
