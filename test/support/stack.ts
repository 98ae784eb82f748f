import { rm } from 'node:fs/promises';
import { readRecord, runningStack } from '../../apps/cli/src/stack/record.ts';
import type { ServiceName } from '../../apps/cli/src/stack/services.ts';
import { spawnCli, type CliOptions } from './cli.ts';
import { seededDataDir, tempFolder, writeConfig } from './folders.ts';
import { startServers, usingContainers } from './servers.ts';
import { serveWith, type ServeOptions } from './service.ts';

export interface StackOptions extends CliOptions {
  /** An object or text. It is written to `configFile`, in a folder of its own. */
  config?: object | string;
  configFile?: string;
  /** To start again on the same data. A folder that you give is not removed by `stop`. */
  dataDir?: string;
  /** More flags for `up`. */
  flags?: string[];
}

/** Runs the real `callward up` on free ports, and resolves when it is ready. */
export async function startStack(options: StackOptions = {}) {
  const servers = usingContainers && !options.dataDir ? await startServers() : undefined;
  const dataDir = options.dataDir ?? (servers ? tempFolder() : await seededDataDir());
  const configFile = options.configFile ?? writeConfig(options.config ?? {});
  const env = {
    CALLWARD_DATABASE_URL: servers?.databaseUrl,
    CALLWARD_NATS_URL: servers?.natsUrl,
    ...options.env,
  };
  const args = ['up', '--config', configFile, '--data-dir', dataDir, '--port', '0', '--control-port', '0'];
  const up = spawnCli([...args, ...(options.flags ?? [])], { ...options, env });
  await up.printed(/Ctrl-C stops everything/);

  const replicas: ReturnType<typeof serveWith>[] = [];
  return {
    ...runningStack(dataDir),
    dataDir,
    configFile,
    /** The `up` process: `pid`, `signal(name)`, `printed(pattern)`, `exited`. */
    up,
    logs: up.logs,
    /**
     * The children's ids as they are now, by name: `gateway`, `services`, `postgres` and `nats`. With the flag
     * `--separate-processes`, each service is there in place of `services`.
     */
    pids: () =>
      Object.fromEntries(
        Object.entries(readRecord(dataDir)?.children ?? {}).map(([name, { pid }]) => [name, pid]),
      ),
    /** Rewrites the config file and sends SIGHUP. The services take it up soon after: wait for the effect. */
    reload(config: object | string) {
      writeConfig(config, configFile);
      up.signal('SIGHUP');
    },
    /** Adds a replica. */
    serve(name: ServiceName, serveOptions: ServeOptions = {}) {
      const replica = serveWith(name, ['--data-dir', dataDir], { env: options.env, ...serveOptions });
      replicas.push(replica);
      return replica;
    },
    async stop() {
      await Promise.allSettled(replicas.map(async (replica) => (await replica).stop()));
      await up.stop();
      await servers?.stop();
      if (!options.dataDir) await rm(dataDir, { recursive: true, force: true });
    },
  };
}
