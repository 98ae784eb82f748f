import { CLOUD } from './cloud.ts';
import { CONTAINERS } from './containers.ts';
import { DATABASES } from './databases.ts';
import { DEVELOPMENT } from './development.ts';
import { FILES } from './files.ts';
import { NETWORK } from './network.ts';
import type { ProgramEntries, ProgramEntry, Role } from './schema.ts';
import { SECRETS } from './secrets.ts';
import { SHELLS } from './shells.ts';
import { SYSTEM } from './system.ts';
import { VERSION_CONTROL } from './version-control.ts';

/** A program or a subcommand. The table's root has the programs for its subcommands. */
export interface TableNode {
  entry: ProgramEntry | undefined;
  readonly parent: TableNode | undefined;
  readonly options: Map<string, Role>;
  readonly subcommands: Map<string, TableNode>;
}

const BUILT_IN = [
  SHELLS,
  FILES,
  VERSION_CONTROL,
  DEVELOPMENT,
  NETWORK,
  CONTAINERS,
  CLOUD,
  DATABASES,
  SYSTEM,
  SECRETS,
];
const NO_ENTRIES: ProgramEntries = {};
const tables = new WeakMap<ProgramEntries, TableNode>();

/** The built-in table, with the user's entries on top. */
export function programTable(own = NO_ENTRIES): TableNode {
  let root = tables.get(own);
  if (root) return root;
  tables.set(own, (root = newNode(undefined)));
  for (const [key, entry] of [...BUILT_IN, own].flatMap((entries) => Object.entries(entries))) {
    let nodes = [root];
    for (const names of key.toLowerCase().split(' '))
      nodes = nodes.flatMap((node) => names.split('|').map((name) => childOf(node, name)));
    for (const node of nodes) extend(node, entry);
  }
  return root;
}

function newNode(parent: TableNode | undefined): TableNode {
  return { entry: undefined, parent, options: new Map(), subcommands: new Map() };
}

function childOf(node: TableNode, name: string): TableNode {
  const child = node.subcommands.get(name) ?? newNode(node);
  node.subcommands.set(name, child);
  return child;
}

function extend(node: TableNode, entry: ProgramEntry): void {
  node.entry = { ...node.entry, ...entry, when: [...(node.entry?.when ?? []), ...(entry.when ?? [])] };
  for (const [role, options] of Object.entries(entry.options ?? {}))
    for (const option of options.split(/\s+/)) node.options.set(option, role as Role);
}

/** The role of an option's value. Undefined if it takes none, or is not known. */
export function roleOf(node: TableNode | undefined, option: string): Role | undefined {
  return node && (node.options.get(option) ?? roleOf(node.parent, option));
}

export function entryOf(node: TableNode | undefined): ProgramEntry | undefined {
  return node && (node.entry ?? entryOf(node.parent));
}
