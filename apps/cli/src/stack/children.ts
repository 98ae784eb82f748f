import { once } from 'node:events';
import { Failure } from '../failure.ts';
import { portsOf } from '../processes/ports.ts';
import { Supervised, type Observer } from '../processes/supervised.ts';
import { ask } from '../serve/parent-link.ts';
import { embeddedNats } from '../servers/nats.ts';
import { embeddedPostgres } from '../servers/postgres.ts';
import type { EmbedServer } from '../servers/server.ts';
import type { AuditKeys } from './audit-keys.ts';
import { type NatsUsers, optionsFor, type Secrets } from './service-options.ts';
import { serviceProgram, type ServiceProcessOptions, sharedProgram } from './service-program.ts';
import { definitionOf, serviceNames, type ServiceName, sharingServices } from './services.ts';

const PATIENCE_MS = 15_000;

interface Plan extends Secrets, ServiceProcessOptions {
  dataDir: string;
  configFile?: string;
  host: string;
  ports: Partial<Record<ServiceName, number>>;
  metricsPorts?: Partial<Record<ServiceName, number>>;
  workers?: number;
  separateProcesses?: boolean;
  adminToken: string;
  keys: AuditKeys;
  signal?: AbortSignal;
}

/** The processes of a stack, and the order in which they start and stop. */
export class Children {
  readonly #stores: Supervised[] = [];
  readonly #services = new Map<ServiceName, Supervised>();
  readonly #preparations: Promise<unknown>[] = [];
  readonly #stopping = new AbortController();

  constructor(private readonly observer: Observer) {}

  /** All but the late services are spawned at once; each then waits its turn. */
  async start(plan: Plan): Promise<Required<Secrets> & NatsUsers> {
    const { dataDir, configFile, host, ports, adminToken, keys, signal = this.#stopping.signal } = plan;
    signal.throwIfAborted();
    const secrets = Promise.all([
      this.#store(plan.natsUrl, embeddedNats, dataDir),
      this.#store(plan.databaseUrl, embeddedPostgres, dataDir),
    ]).then(([nats, postgres]) => ({
      natsUrl: nats.url,
      natsUserUrls: nats.userUrls,
      databaseUrl: postgres.url,
      adminToken,
      ...keys,
    }));

    const started = new Map<ServiceName, Promise<unknown>>();
    const optionsOf = async (name: ServiceName) => {
      const { natsUrl, databaseUrl } = await secrets;
      const embedded = portsOf(
        plan.natsUrl ? undefined : natsUrl,
        plan.databaseUrl ? undefined : databaseUrl,
      );
      const ownPorts = [...Object.values(ports), ...Object.values(plan.metricsPorts ?? {}), ...embedded];
      return optionsFor(name, await secrets, { configFile, dataDir, ownPorts, host, port: ports[name] });
    };
    const launch = (name: ServiceName) => {
      const whenDue = async () => {
        const options = await optionsOf(name);
        if (definitionOf(name).afterControl) await started.get('control');
        return options;
      };
      const metricsPort = plan.metricsPorts?.[name];
      const flags = metricsPort ? ['--host', host, '--metrics-port', String(metricsPort)] : [];
      if (name === 'gateway' && plan.workers) flags.push('--workers', String(plan.workers));
      const service = new Supervised(serviceProgram(name, whenDue, plan, flags), this.observer);
      this.#services.set(name, service);
      return service;
    };
    const launchShared = () => {
      const metricsPorts = sharingServices.flatMap((name) => plan.metricsPorts?.[name] ?? []).map(String);
      const flags = metricsPorts.length > 0 ? ['--host', host, '--metrics-ports', ...metricsPorts] : [];
      const shared = new Supervised(sharedProgram(optionsOf, plan, flags), this.observer);
      for (const name of sharingServices) this.#services.set(name, shared);
      return shared;
    };
    const sharedStart = plan.separateProcesses ? undefined : launchShared().start();
    const waiting = new Set(serviceNames.filter((name) => !definitionOf(name).late));
    for (const name of waiting) {
      const start = (this.#services.has(name) && sharedStart) || launch(name).start();
      started.set(
        name,
        start.then(() => waiting.delete(name)),
      );
    }

    const launchLate = () => {
      for (const name of serviceNames) if (!this.#services.has(name)) launch(name).keepRunning();
    };
    const reminder = setInterval(() => {
      this.observer.report(`waiting for ${[...waiting].join(', ')}`);
      // The gateway is not ready while the event stream is full, and it empties only as these read it.
      if (!waiting.has('control')) launchLate();
    }, PATIENCE_MS);
    await Promise.race([Promise.all(started.values()), once(signal, 'abort')]).finally(() =>
      clearInterval(reminder),
    );
    signal.throwIfAborted();
    launchLate();
    return secrets;
  }

  /** `control` goes first, so that a new connector never runs before the rules that came with it. */
  async reload(): Promise<void> {
    await this.#reload(['control']);
    await this.#reload(serviceNames.filter((name) => name !== 'control'));
  }

  async #reload(names: ServiceName[]): Promise<void> {
    const faults = await Promise.all(
      names.map(async (name) => {
        const fault = await this.#services
          .get(name)
          ?.whenReady((child) => ask(child, 'reload', name))
          .catch(() => 'it does not answer');
        return fault ? `${name} keeps its config: ${fault}` : [];
      }),
    );
    if (faults.flat().length > 0) throw new Failure(faults.flat().join('\n'));
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.allSettled(this.#preparations);
    const services = (first: boolean) =>
      [...this.#services].flatMap(([name, service]) =>
        !!definitionOf(name).stopsFirst === first ? service : [],
      );
    for (const group of [services(true), services(false), this.#stores]) {
      await Promise.all([...new Set(group)].map((supervised) => supervised.stop()));
    }
  }

  /** The one at `url`, or else one that is started here. */
  async #store(url: string | undefined, embed: EmbedServer, dataDir: string) {
    if (url) return { url, userUrls: undefined };
    const { signal } = this.#stopping;
    const preparation = embed({ dataDir, signal, report: this.observer.report });
    this.#preparations.push(preparation);
    const server = await preparation;
    signal.throwIfAborted();
    const store = new Supervised(server, this.observer);
    this.#stores.push(store);
    await store.start();
    return server;
  }
}
