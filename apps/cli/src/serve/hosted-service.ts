import { log, type RunningService, type ServiceOptions, type StartService } from '#runtime';
import { Failure, messageOf, reportFailure, say } from '../failure.ts';
import { sandboxSetting } from '../servers/sandbox-programs.ts';
import { definitionOf, type ServiceName } from '../stack/services.ts';
import { type MetricsAddress, openMetricsPort, startingReason } from './metrics.ts';
import { reloader } from './reloads.ts';
import { stopLimitMs } from './stop-limit.ts';
import { Workers } from './workers.ts';

export interface HostingFlags extends MetricsAddress {
  workers?: number;
  /** Its parent has chosen Node's flags. */
  supervised?: true;
}

/** Where a service listens is said at every log level: with port 0 there is no other way to know. */
export const announcements = () => log.child({}, { level: 'info' });

/** Ends the process: a service that failed may have left sockets open. */
export const fail = (error: unknown) => process.exit(reportFailure(error));

/** Node takes its flags only as it starts, so without them even one worker has to be a child. */
function workersFor(
  name: ServiceName,
  { workers: count = 1, supervised }: HostingFlags,
): Workers | undefined {
  const hasFlags = (definitionOf(name).nodeFlags ?? []).every((flag) => process.execArgv.includes(flag));
  return count === 1 && (hasFlags || supervised) ? undefined : new Workers(name, count);
}

/** One service of this process. Its metrics port opens and its code loads at once; `start` then runs it. */
export function hostService(name: ServiceName, flags: HostingFlags, configFile?: string) {
  const workers = workersFor(name, flags);
  const inTurn = reloader(configFile);
  let options: ServiceOptions | undefined;
  let running: RunningService | undefined;
  let stopping: Promise<void> | undefined;
  let starting: Promise<RunningService> | undefined;

  const notReadyReason = () =>
    stopping ? 'stopping' : running ? running.notReadyReason() : startingReason();
  const loaded = openMetricsPort(name, flags, notReadyReason, workers && (() => workers.snapshots()))
    .then(async (url): Promise<StartService> => {
      if (url) announcements().info({ url }, 'serving metrics');
      if (workers) return (given) => workers.start(given);
      const { start } = (await import(`#apps/${name}`)) as { start: StartService };
      return name === 'gateway' ? (given) => start({ ...given, sandbox: sandboxSetting(given) }) : start;
    })
    .catch(fail);
  const reload = () => inTurn(async () => (await starting)?.reload?.());

  return {
    notReadyReason,
    reload,
    start: (due: ServiceOptions | Promise<ServiceOptions>) =>
      (starting = loaded.then(async (start) => (running = await start((options = await due))))),
    reloadAndReport() {
      reload().then(
        (changes) => announcements().info({ changes: configFile && changes }, 'reloaded the config'),
        (error: unknown) => say(`${name} keeps its config: ${messageOf(error)}`),
      );
    },
    stop() {
      const giveUp = () => fail(new Failure(`${name} gave up waiting for a store, and stops`));
      const limit = setTimeout(giveUp, stopLimitMs(options?.drain));
      stopping ??= Promise.resolve((running ?? workers)?.stop());
      return stopping.finally(() => clearTimeout(limit));
    },
  };
}

export type HostedService = ReturnType<typeof hostService>;

/** Has the signals of this process reload and stop its services. */
export function followSignals(all: () => Pick<HostedService, 'stop' | 'reloadAndReport'>[]): void {
  const stop = () => void Promise.all(all().map((each) => each.stop())).then(() => process.exit(0), fail);
  process.on('SIGINT', stop).on('SIGTERM', stop);
  process.on('SIGHUP', () => all().forEach((each) => each.reloadAndReport()));
}
