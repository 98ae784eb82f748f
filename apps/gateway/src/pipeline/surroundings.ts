import { LRUCache } from 'lru-cache';
import { installationOf } from '#config/installation';
import { type CallPlace, type Installation, withHookSettings } from '#policy';
import type { ServiceOptions } from '#runtime';
import type { Disk, Tool } from '../connectors/index.ts';
import { moved, RealPaths } from './real-paths.ts';
import type { ToolCall } from './tool-call.ts';

/** Says where a call runs: in which folder, beside which of Callward's files, and on whose disk. */
export class Surroundings {
  readonly #byDisk = new WeakMap<Disk, Installation>();
  readonly #byFolder = new LRUCache<string, Installation>({ max: 1024 });

  private readonly installation: Installation;
  /** Only programs on this machine can reach the gateway, so their tools see its disk. */
  private readonly isLocal: boolean;

  constructor(options: ServiceOptions) {
    this.installation = installationOf(options);
    this.isLocal = /^(?:localhost|127\.[\d.]+|::1)$/.test(options.host);
  }

  of({ local, cwd, args }: ToolCall, tool: Tool | undefined): CallPlace {
    const { installation, isLocal } = this;
    if (local) {
      const realPaths = isLocal ? new RealPaths({ bases: [cwd ?? '/'] }, args) : undefined;
      return { cwd, installation: this.#forAgent(cwd), realPaths };
    }
    const disk = tool?.disk;
    if (!disk) return { installation };
    return {
      cwd: disk.bases[0],
      cwdIsGuess: true,
      installation: this.#forServer(disk),
      realPaths: new RealPaths(disk, args),
    };
  }

  #forAgent(cwd: string | undefined): Installation {
    const { installation, isLocal } = this;
    let found = this.#byFolder.get(cwd ?? '');
    if (found) return found;
    // An agent that may be on another machine has a home folder of its own.
    const own = isLocal ? installation : { ...installation, home: undefined };
    found = withHookSettings(own, ...(cwd === undefined ? [] : [cwd]));
    this.#byFolder.set(cwd ?? '', found);
    return found;
  }

  #forServer(disk: Disk): Installation {
    let found = this.#byDisk.get(disk);
    if (found) return found;
    const { installation } = this;
    const { bases, mounts = [] } = disk;
    const withMounted = (paths: readonly string[] = []) => [
      ...paths,
      ...paths.flatMap((path) => mounts.flatMap(({ source, target }) => moved(path, source, target) ?? [])),
    ];
    const paths = withMounted(installation.paths);
    found = withHookSettings(
      { ...installation, paths, hookSettings: withMounted(installation.hookSettings) },
      ...bases,
    );
    this.#byDisk.set(disk, found);
    return found;
  }
}
