import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Connectors } from '../connectors/index.ts';

// Model APIs take 64 characters, and a client puts `mcp__callward__` or the like in front.
const MAX_LENGTH = 48;
const CONNECTOR_LENGTH = 14;
const DIGEST_LENGTH = 10;
const SHORTENED = new RegExp(`_[0-9a-f]{${DIGEST_LENGTH}}$`);

/**
 * The name under which `<connector>.<tool>` is offered to a model: `<connector>__<tool>`, or where that would be
 * too long, illegal or ambiguous, its beginning and a digest. It depends on no other tool, so it never changes.
 */
export function listedName(dotted: string): string {
  const dot = dotted.indexOf('.');
  const [connector, tool] = [dotted.slice(0, dot), dotted.slice(dot + 1)];
  const plain = `${connector}__${tool}`;
  const usable = plain.length <= MAX_LENGTH && /^[\w-]+$/.test(plain);
  if (usable && !connector.endsWith('_') && !SHORTENED.test(plain)) return plain;
  const start = `${startOf(connector)}${tool.replaceAll(/[^\w-]/g, '_')}`;
  return `${start.slice(0, MAX_LENGTH - DIGEST_LENGTH - 1)}_${hash('sha256', dotted).slice(0, DIGEST_LENGTH)}`;
}

function startOf(connector: string): string {
  return `${connector.slice(0, CONNECTOR_LENGTH)}__`;
}

/** The way back, from the name that a model uses to the dotted one that policy knows. */
@Injectable()
export class ToolNames {
  /** By `<workspace>.<listed name>`. */
  readonly #table = new Map<string, string>();

  constructor(private readonly connectors: Connectors) {}

  /** A name that the gateway does not list is read as `<x>__<tool>`, or left alone, for the rules to judge. */
  async resolve(workspace: string, name: string): Promise<string> {
    if (name.includes('.')) return name;
    if (!SHORTENED.test(name)) return name.replace('__', '.');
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
