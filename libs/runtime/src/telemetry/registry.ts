import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '../log.ts';
import { isInScope, serviceScope } from '../service-scope.ts';

/** Prometheus gives a scrape 10 s unless it is told otherwise. */
const PATIENCE_MS = 4000;

/** Only values from the code or from the config file may be labels: never one that an agent can choose. */
export type Labels = Record<string, string>;

export interface Sample {
  value: number;
  labels?: Labels;
  /** For the parts of a histogram. */
  metricName?: string;
}

export interface Description {
  name: string;
  help: string;
  /** How the values of several processes behind one port become one. Default: their sum. */
  aggregator?: 'sum' | 'min' | 'max';
}

type Reading = number | Sample[];

interface Metric extends Description {
  type: 'counter' | 'gauge' | 'histogram';
  read(): Reading | Promise<Reading>;
}

/** All metrics of one service in one process, as plain data in prom-client's form. */
export type Snapshot = object[];

const metrics = new Map<string, Metric & { owner?: string }>();

export function register(metric: Metric): void {
  const owner = serviceScope.getStore();
  metrics.set(`${owner} ${metric.name}`, { ...metric, owner });
}

/** A value that is read when it is asked for, and so costs nothing in between. */
export function gauge(description: Description, read: Metric['read']): void {
  register({ ...description, type: 'gauge', read });
}

let processMetrics: Promise<{ getMetricsAsJSON(): Promise<{ aggregator: string }[]> }> | undefined;

/** The first call starts to watch the event loop and the garbage collector. */
export async function snapshot(): Promise<Snapshot> {
  processMetrics ??= import('prom-client').then(({ collectDefaultMetrics, register }) => {
    collectDefaultMetrics({ eventLoopMonitoringPrecision: 20 });
    return register;
  });
  const ofProcess = await (await processMetrics).getMetricsAsJSON();
  return [
    // prom-client would leave the time of the start out of a sum.
    ...ofProcess.map((metric) => (metric.aggregator === 'omit' ? { ...metric, aggregator: 'min' } : metric)),
    ...(await Promise.all([...metrics.values()].filter(({ owner }) => isInScope(owner)).map(valuesOf))),
  ];
}

/** In Prometheus's text format. */
export async function render(snapshots: Snapshot[]): Promise<string> {
  const { AggregatorRegistry } = await import('prom-client');
  return AggregatorRegistry.aggregate(snapshots).metrics();
}

// What cannot be read in time is left out, and takes nothing else with it.
async function valuesOf(metric: Metric): Promise<object> {
  const { name, help, type, aggregator = 'sum' } = metric;
  let samples: Sample[] = [];
  try {
    const reading = await Promise.race([metric.read(), sleep(PATIENCE_MS, [], { ref: false })]);
    samples = typeof reading === 'number' ? [{ value: reading }] : reading;
  } catch (err) {
    log.debug({ err, metric: name }, 'could not read a metric');
  }
  return { name, help, type, aggregator, values: samples.map((sample) => ({ labels: {}, ...sample })) };
}
