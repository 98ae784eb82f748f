import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Node, type ParseError, getNodeValue, parseTree, printParseErrorCode } from 'jsonc-parser';
import { messageOf, UsageError } from '../failure.ts';

/** Where clients keep their servers. VS Code uses the last two. */
const PLACES = [['mcpServers'], ['servers'], ['mcp', 'servers']];

export interface SettingsFile {
  /** In the file's order. A name may be there twice. */
  servers: [name: string, entry: unknown][];
  /** The key that this client wants a server under. */
  key: string;
  /** The folder that the client starts servers in. */
  project: string;
}

/** Reads an MCP client's settings: JSON, in which editors also allow comments and trailing commas. */
export function readSettingsFile(file: string): SettingsFile {
  const root = parse(file);
  const found = PLACES.flatMap((place) =>
    place
      .reduce((nodes, key) => nodes.flatMap((node) => valuesOf(node, key)), [root])
      .map((node) => ({ place, node })),
  ).filter(({ node }) => node.type === 'object');
  const key = found[0]?.place.at(-1);
  if (key === undefined) throw new UsageError(`${file} has no "mcpServers" or "servers" object`);

  const folder = dirname(file);
  return {
    servers: found.flatMap(({ node }) => membersOf(node)).map(([name, node]) => [name, getNodeValue(node)]),
    key,
    project: /^\.(vscode|cursor|roo|gemini)$/.test(basename(folder)) ? dirname(folder) : folder,
  };
}

function membersOf(node: Node): [string, Node][] {
  if (node.type !== 'object') return [];
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [[String(key.value), value]] : [],
  );
}

function valuesOf(node: Node, key: string): Node[] {
  return membersOf(node).flatMap(([name, value]) => (name === key ? [value] : []));
}

function parse(file: string): Node {
  const text = read(file);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (root && !error) return root;
  // The place alone: the text there may be a secret.
  const before = text.slice(0, error?.offset).split(/\r\n|\r|\n/);
  const place = `${file}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}`;
  const fault = error
    ? printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : 'empty';
  throw new UsageError(`${place}: not valid JSON (${fault})`);
}

function read(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new UsageError(`cannot read ${file}: ${messageOf(error)}`);
  }
}
