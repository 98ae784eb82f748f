import type { ChildProcess } from 'node:child_process';
import cluster from 'node:cluster';
import { once } from 'node:events';
import type { RunningService, ServiceOptions } from '#runtime';
import type { Snapshot } from '#runtime/telemetry';
import { say } from '../failure.ts';
import { callwardBin } from '../installation.ts';
import { pickPort } from '../processes/ports.ts';
import { Supervised } from '../processes/supervised.ts';
import { definitionOf, type ServiceName } from '../stack/services.ts';
import { ask, started } from './parent-link.ts';
import { stopLimitMs } from './stop-limit.ts';

/** Several processes of one service behind one port. Each is a whole replica; this process only hands out connections. */
export class Workers {
  readonly #supervised: Supervised[] = [];
  readonly #listening = new Set<ChildProcess>();
  /** Of the dead too, whose counts must stay in the sums. */
  readonly #snapshots = new Map<ChildProcess, Snapshot>();
  #url: string | undefined;
  #isStopping = false;

  constructor(
    private readonly name: ServiceName,
    private readonly count: number,
  ) {}

  async start(given: ServiceOptions): Promise<RunningService> {
    // Left to the workers, the port would change whenever all of them had died.
    const options = { ...given, port: given.port || (await pickPort(given.host)) };
    const execArgv = [...process.execArgv, ...(definitionOf(this.name).nodeFlags ?? [])];
    cluster.setupPrimary({ exec: callwardBin, args: ['serve', this.name, '--supervised'], execArgv });
    try {
      // A bad config is reported by one worker, not by all.
      await this.#add(options);
      await Promise.all(Array.from({ length: this.count - 1 }, () => this.#add(options)));
    } catch (error) {
      // Then this process is about to exit in good order.
      if (!this.#isStopping) throw error;
    }
    return {
      url: this.#url,
      notReadyReason: () => this.notReadyReason(),
      reload: () => this.#reload(),
      stop: () => this.stop(),
    };
  }

  async #reload(): Promise<void> {
    const faults = await Promise.all([...this.#listening].map((child) => ask(child, 'reload')));
    const fault = faults.find(Boolean);
    if (fault) throw new Error(fault);
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    await Promise.all(this.#supervised.map((worker) => worker.stop()));
  }

  /** Any worker that listens may get the next connection, so all of them must be ready. */
  async notReadyReason(): Promise<string | undefined> {
    if (this.#listening.size === 0) return 'no worker is ready';
    const asked = [...this.#listening].map((child) =>
      ask(child, 'notReadyReason').catch(() => 'a worker does not answer'),
    );
    return (await Promise.all(asked)).find(Boolean);
  }

  async snapshots(): Promise<Snapshot[]> {
    await Promise.allSettled(
      [...this.#listening].map(async (child) => this.#snapshots.set(child, await ask(child, 'snapshot'))),
    );
    return [...this.#snapshots].map(([child, metrics]) =>
      this.#listening.has(child) ? metrics : counts(metrics),
    );
  }

  #add(options: ServiceOptions): Promise<void> {
    const program = {
      name: `a worker of ${this.name}`,
      stopDeadlineMs: stopLimitMs(options.drain),
      spawn: () => cluster.fork({ CALLWARD_METRICS_PORT: undefined }).on('error', () => {}).process,
      ready: async (child: ChildProcess, ended: AbortSignal) => {
        // Unlike other children, a worker drops a message that comes before it asks.
        await once(child, 'message', { signal: ended });
        // The very first listens at once, so that /readyz can say what it waits for.
        this.#url = await started(child, { ...options, listenWhenReady: this.#url !== undefined }, ended);
        this.#listening.add(child.once('exit', () => this.#listening.delete(child)));
      },
    };
    const worker = new Supervised(program, { report: say });
    this.#supervised.push(worker);
    return worker.start();
  }
}

function counts(metrics: Snapshot): Snapshot {
  return metrics.filter((metric) => 'type' in metric && metric.type !== 'gauge');
}
