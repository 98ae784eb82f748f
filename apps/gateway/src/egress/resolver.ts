import { lookup, Resolver } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';

const TIME_LIMIT_MS = 1000;

/** Finds the addresses of host names for egress rules. Best effort: a name that gives no answer has none. */
export class HostResolver {
  readonly #cache;

  /** With no `servers` it asks the system, and so sees what a tool on this machine would. */
  constructor(servers: readonly string[]) {
    const resolve = servers.length > 0 ? askServers(servers) : askSystem;
    this.#cache = new LRUCache<string, string[]>({
      max: 10_000,
      ttl: 10_000,
      ignoreFetchAbort: true,
      fetchMethod: (host) => resolve(host),
    });
  }

  async resolve(hosts: readonly string[]): Promise<Map<string, string[]>> {
    const addresses = new Map(hosts.map((host) => [host, [] as string[]]));
    const answers = hosts.map(async (host) => addresses.set(host, (await this.#cache.fetch(host)) ?? []));
    await Promise.race([Promise.all(answers), sleep(TIME_LIMIT_MS, undefined, { ref: false })]);
    return addresses;
  }
}

async function askSystem(host: string): Promise<string[]> {
  const found = await lookup(host, { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}

function askServers(servers: readonly string[]) {
  const resolver = new Resolver({ timeout: TIME_LIMIT_MS, tries: 1 });
  resolver.setServers(servers);
  return async (host: string): Promise<string[]> => {
    const answers = await Promise.allSettled([resolver.resolve4(host), resolver.resolve6(host)]);
    return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  };
}
