import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { type Installation, withHookSettings } from '#policy';

interface OwnPlaces {
  configFile?: string;
  dataDir?: string;
  port?: number;
  /** Those of the other services and the embedded stores. */
  ownPorts?: readonly number[];
}

/** What an agent's tool on this machine must leave alone. A path behind a link is listed by both names. */
export function installationOf({ configFile, dataDir, port, ownPorts = [] }: OwnPlaces): Installation {
  const own = [configFile, dataDir].flatMap((path) => (path === undefined ? [] : resolve(path)));
  const paths = new Set([...own, ...own.filter(existsSync).map((path) => realpathSync(path))]);
  const installation = { home: homedir(), paths: [...paths], ports: port ? [port, ...ownPorts] : ownPorts };
  return withHookSettings(installation, ...(configFile ? [dirname(resolve(configFile))] : []));
}
