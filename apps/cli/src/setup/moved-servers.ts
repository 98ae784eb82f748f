import type { HookClient } from '../hook/registrations.ts';

// The hook reads this, and an `import` would load every lazy part of the module.
const fs = process.getBuiltinModule('node:fs');

/** A client's server that `setup` has put behind the gateway. */
export interface MovedServer {
  client?: HookClient;
  project?: string;
  name: string;
  connector: string;
}

export const movedServersFile = (dataDir: string) => `${dataDir}/servers.json`;

/** Clients put `_` in place of what a model's API does not take, and each draws that line elsewhere. */
const plain = (name: string) => name.replace(/[^A-Za-z\d]/g, '_');

/**
 * The connector behind the server that a client names, in the folder `cwd`. A server's name may itself hold the
 * separator, so `server` and `tool` may have been split in the wrong place.
 */
export function behindGateway(
  dataDir: string,
  client: HookClient,
  { server, tool, cwd = '' }: { server: string; tool: string; cwd?: string },
): { server: string; tool: string } | undefined {
  const file = movedServersFile(dataDir);
  const all = fs.existsSync(file) ? (JSON.parse(fs.readFileSync(file, 'utf8')) as MovedServer[]) : [];
  // Of two with one name, the client uses that of the nearest project.
  const own = all
    .filter((moved) => moved.client === client)
    .filter(({ project }) => project === undefined || `${cwd}/`.startsWith(project.replace(/\/?$/, '/')))
    .toSorted((one, other) => (other.project?.length ?? 0) - (one.project?.length ?? 0));
  const named =
    own.find(({ name }) => name === server) ?? own.find(({ name }) => plain(name) === plain(server));
  if (named) return { server: named.connector, tool };
  const separator = client === 'copilot' ? '_' : '__';
  const whole = server + separator + tool;
  const split = own.find(({ name }) => plain(whole).startsWith(plain(name) + separator));
  return split && { server: split.connector, tool: whole.slice(split.name.length + separator.length) };
}
