import { failingJobs, type RunningService } from '#runtime';
import { gauge, serveMetrics, type Snapshot, snapshot } from '#runtime/telemetry';
import { version } from '../installation.ts';
import { assertPortFree, localUrl } from '../processes/ports.ts';
import type { ServiceName } from '../stack/services.ts';

export interface MetricsAddress {
  host: string;
  /** Without one there is no metrics port. */
  metricsPort?: number;
}

/** What keeps a service that has yet to start from serving: as a rule, a store that it waits for. */
export function startingReason(): string {
  const jobs = failingJobs();
  return jobs.length > 0 ? `starting, and held up at: ${jobs.join(', ')}` : 'starting';
}

/** Opens the metrics port, and answers with its URL. */
export async function openMetricsPort(
  service: ServiceName,
  { host, metricsPort }: MetricsAddress,
  notReadyReason: RunningService['notReadyReason'],
  ofWorkers?: () => Promise<Snapshot[]>,
): Promise<string | undefined> {
  if (metricsPort === undefined) return undefined;
  await assertPortFree(host, metricsPort, '--metrics-port');
  gauge({ name: 'callward_ready', help: 'Whether /readyz answers 200.', aggregator: 'min' }, async () => [
    { labels: { component: service }, value: Number(!(await notReadyReason())) },
  ]);
  gauge({ name: 'callward_build_info', help: 'The release that runs.', aggregator: 'max' }, () => [
    { labels: { component: service, version }, value: 1 },
  ]);
  gauge(
    { name: 'callward_failing_jobs', help: 'Background jobs that have just failed.', aggregator: 'max' },
    () => failingJobs().length,
  );
  await snapshot();
  const snapshots = async () => [await snapshot(), ...((await ofWorkers?.()) ?? [])];
  return localUrl(host, await serveMetrics(host, metricsPort, { notReadyReason, snapshots }));
}
