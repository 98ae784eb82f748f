import cluster from 'node:cluster';
import { once } from 'node:events';
import { DEFAULT_DRAIN, log, type RunningService, type ServiceOptions, type StartService } from '#runtime';
import { snapshot } from '#runtime/telemetry';
import { messageOf, reportFailure, say } from '../failure.ts';
import { assertPortFree } from '../processes/ports.ts';
import { definitionOf, type ServiceName } from '../stack/services.ts';
import { type MetricsAddress, openMetricsPort, startingReason } from './metrics.ts';
import { reportToParent } from './parent-link.ts';
import { reloader } from './reloads.ts';
import { stopLimitMs } from './stop-limit.ts';
import { Workers } from './workers.ts';

/** With `up` gone its stores are going too, and a service could wait for them for ever. */
const ORPHAN_GRACE_MS = 3000;

interface RunFlags extends MetricsAddress {
  workers?: number;
  drainDelay?: number;
  drainTimeout?: number;
}

/** Where a service listens is said at every log level: with port 0 there is no other way to know. */
const announcements = () => log.child({}, { level: 'info' });

async function load(name: ServiceName): Promise<StartService> {
  const app = (await import(`#apps/${name}`)) as { start: StartService };
  return app.start;
}

/** Node takes its flags only as it starts, so without them even one worker has to be a child. */
function workersFor(name: ServiceName, count = 1): Workers | undefined {
  const hasFlags = (definitionOf(name).nodeFlags ?? []).every((flag) => process.execArgv.includes(flag));
  return count === 1 && hasFlags ? undefined : new Workers(name, count);
}

/** Ties a service to this process's signals. It ends the process: a service that failed may have left sockets open. */
async function run(name: ServiceName, flags: RunFlags, due: Promise<ServiceOptions>, configFile?: string) {
  const workers = workersFor(name, flags.workers);
  const inTurn = reloader(configFile);
  let options: ServiceOptions | undefined;
  const start = async () => {
    const startService: StartService = workers ? (given) => workers.start(given) : await load(name);
    return startService((options = await due));
  };
  const fail = (error: unknown) => process.exit(reportFailure(error));
  let running: RunningService | undefined;
  let stopping: Promise<void> | undefined;
  const stop = () => {
    const giveUp = () => void fail(new Error(`${name} gave up waiting for a store, and stops`));
    setTimeout(giveUp, stopLimitMs(options?.drain));
    stopping ??= Promise.resolve((running ?? workers)?.stop()).then(() => process.exit(0), fail);
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);

  const notReadyReason = () =>
    stopping ? 'stopping' : running ? running.notReadyReason() : startingReason();
  const starting = openMetricsPort(name, flags, notReadyReason, workers && (() => workers.snapshots()))
    .then((url) => url && announcements().info({ url }, 'serving metrics'))
    .then(start)
    .then((service) => (running = service), fail);
  const reload = () => inTurn(async () => (await starting).reload?.());
  process.on('SIGHUP', () => {
    reload().then(
      (changes) => announcements().info({ changes: configFile && changes }, 'reloaded the config'),
      (error: unknown) => say(`${name} keeps its config: ${messageOf(error)}`),
    );
  });
  return { ...(await starting), reload };
}

export async function runAlone(name: ServiceName, options: ServiceOptions, flags: RunFlags): Promise<void> {
  if (options.port) await assertPortFree(options.host, options.port, '--port');
  const { drainDelay = DEFAULT_DRAIN.delayMs / 1000, drainTimeout = DEFAULT_DRAIN.timeoutMs / 1000 } = flags;
  const drain = { delayMs: drainDelay * 1000, timeoutMs: drainTimeout * 1000 };
  const { url } = await run(name, flags, Promise.resolve({ ...options, drain }), options.configFile);
  announcements().info({ url }, 'started');
}

/**
 * As a child of `up`, or as a worker. The code loads while the stores start; the options then arrive over IPC,
 * which is the word to go and keeps secrets out of the command line and the environment.
 */
export async function runSupervised(name: ServiceName, flags: RunFlags): Promise<void> {
  if (!process.connected) process.exit(1);
  process.once('disconnect', () => {
    setTimeout(() => process.exit(1), ORPHAN_GRACE_MS);
    process.emit('SIGTERM');
  });
  const received = once(process, 'message') as Promise<[ServiceOptions]>;
  if (cluster.worker) {
    // Or else Node would end a worker the moment that its parent has gone.
    cluster.worker.exitedAfterDisconnect = true;
    cluster.worker.send('waiting');
  }
  const service = await run(
    name,
    flags,
    received.then(([options]) => options),
  );
  const answers = {
    notReadyReason: service.notReadyReason,
    snapshot,
    reload: () => service.reload().then(() => undefined, messageOf),
  };
  reportToParent(service.url, (topic) => answers[topic]());
}
