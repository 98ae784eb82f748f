import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { checkConfig, ConfigError } from '#config';
import { tlsOptions } from '#runtime';
import { messageOf, say, UsageError } from '../failure.ts';
import { assertPortFree, localAddress, localUrl, pickPort } from '../processes/ports.ts';
import { assertDiskSpace } from '../servers/disk.ts';
import { reloader } from '../serve/reloads.ts';
import { keepAuditKeys } from './audit-keys.ts';
import { Children } from './children.ts';
import { adminKeyFile, loadOrCreateSecret, prepareDataDir } from './data-dir.ts';
import { keepLauncherKey } from './launcher-key.ts';
import { StackRecord, type StackAddresses } from './record.ts';
import type { Secrets } from './service-options.ts';
import type { ServiceProcessOptions } from './service-program.ts';
import { serviceNames } from './services.ts';

/** A store whose URL is given is used as it is; the others are started here. */
export interface StackOptions extends Secrets, ServiceProcessOptions {
  dataDir: string;
  configFile?: string;
  /** Default: loopback. */
  host?: string;
  /** 0, the default, picks a free one. */
  port?: number;
  controlPort?: number;
  /** The first of the services' metrics ports. Without it they have none. */
  metricsPort?: number;
  /** How many processes the gateway has. Default: one. */
  workers?: number;
  /** Gives each service its own process. Default: all but the gateway share one. */
  separateProcesses?: boolean;
  /** Gives up starting. */
  signal?: AbortSignal;
  /** Default: a line on stderr. */
  report?: (line: string) => void;
}

export interface Stack extends StackAddresses {
  dataDir: string;
  /** Has every service read the config file again. A bad file is refused here, before any of them sees it. */
  reload(): Promise<void>;
  stop(): Promise<void>;
}

async function choosePorts(host: string, { port, controlPort, metricsPort }: StackOptions) {
  const taken = new Map<number, string>();
  const choose = async (wanted: number | undefined, flag: string): Promise<number> => {
    const chosen = wanted || (await pickPort(host));
    if (taken.has(chosen) && !wanted) return choose(wanted, flag);
    if (taken.has(chosen)) throw new UsageError(`${taken.get(chosen)} and ${flag} must differ`);
    if (chosen > 65_535) throw new UsageError(`${flag} leaves no room for a port for each service`);
    if (wanted) await assertPortFree(host, wanted, flag);
    taken.set(chosen, flag);
    return chosen;
  };
  const ports = {
    gateway: await choose(port, '--port'),
    control: await choose(controlPort, '--control-port'),
  };
  if (metricsPort === undefined) return { ports };
  const metricsPorts: Record<string, number> = {};
  for (const [at, name] of serviceNames.entries()) {
    metricsPorts[name] = await choose(metricsPort && metricsPort + at, '--metrics-port');
  }
  return { ports, metricsPorts };
}

/** `up` and the commands that find it by its data folder verify its certificate, as any client does. */
function checkCertificate(host: string): void {
  const tls = tlsOptions();
  if (!tls) return;
  const certificate = new X509Certificate(tls.cert);
  const address = localAddress(host);
  if (isIP(address) ? certificate.checkIP(address) : certificate.checkHost(address)) return;
  throw new UsageError(
    `the certificate is not for ${address}, where \`up\` reaches its services: give --host one of its names`,
  );
}

/** Runs every service, and resolves when all are ready. If it rejects, nothing is left running. */
export async function startStack(options: StackOptions): Promise<Stack> {
  const { dataDir, configFile, host = '127.0.0.1', report = say } = options;
  checkConfig(configFile);
  const inTurn = reloader(configFile);
  checkCertificate(host);
  prepareDataDir(dataDir);
  if (!options.natsUrl || !options.databaseUrl) assertDiskSpace(dataDir);
  const record = await StackRecord.claim(dataDir);
  const children = new Children({ report, spawned: (name, pid) => record.addChild(name, pid) });
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= children.stop().then(() => record.release()));
  try {
    const { ports, metricsPorts } = await choosePorts(host, options);
    const adminToken = options.adminToken ?? loadOrCreateSecret(adminKeyFile(dataDir));
    const keys = keepAuditKeys(dataDir, options);
    const secrets = await children.start({ ...options, host, ports, metricsPorts, adminToken, keys });
    const urls = { gatewayUrl: localUrl(host, ports.gateway), controlUrl: localUrl(host, ports.control) };
    const metricsUrls =
      metricsPorts &&
      Object.fromEntries(Object.entries(metricsPorts).map(([name, port]) => [name, localUrl(host, port)]));
    const addresses = { ...urls, metricsUrls, ...secrets, configFile };
    await keepLauncherKey(dataDir, addresses);
    record.publish(addresses);
    const apply = async () => {
      checkConfig(configFile);
      await children.reload();
      await keepLauncherKey(dataDir, addresses);
    };
    const reload = async () => {
      const askedAt = Date.now();
      const outcome = await inTurn(apply).then(
        (changes) => ({ changes }),
        (error: unknown) => ({
          fault:
            error instanceof ConfigError ? `the config in force stays: ${error.message}` : messageOf(error),
        }),
      );
      report('fault' in outcome ? outcome.fault : `reloaded the config: ${outcome.changes.join('; ')}`);
      record.noteReload({ askedAt, ...outcome });
    };
    return { ...addresses, dataDir, reload, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
