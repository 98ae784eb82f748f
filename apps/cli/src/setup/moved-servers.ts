import { join, sep } from 'node:path';
import type { HookClient } from '../hook/registrations.ts';
import { readIfPresent } from '../stack/data-dir.ts';

/** A client's server that `setup` has put behind the gateway. */
export interface MovedServer {
  client?: HookClient;
  project?: string;
  name: string;
  connector: string;
}

export const movedServersFile = (dataDir: string) => join(dataDir, 'servers.json');

/** The moved servers that a client has in the folder `cwd`. Of two with one name, the one that it uses comes first. */
export function movedServers(dataDir: string, client: HookClient, cwd = ''): MovedServer[] {
  const all = JSON.parse(readIfPresent(movedServersFile(dataDir)) ?? '[]') as MovedServer[];
  return all
    .filter((server) => server.client === client)
    .filter(({ project }) => project === undefined || `${cwd}${sep}`.startsWith(join(project, sep)))
    .toSorted((one, other) => (other.project?.length ?? 0) - (one.project?.length ?? 0));
}
