import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { connectionOptions } from '#bus';
import { freeMegabytes, RESTART_MB } from './disk.ts';

const MAX_FAILED_PROBES = 3;
const PROBE_TIMEOUT_MS = 3000;
/** A probe opens a connection, which would be much of what an idle stack does. */
const HEALTHY_FOR_MS = 10_000;

/**
 * After a write fails for lack of space, JetStream turns itself off or hangs until NATS is restarted. The check
 * gives the reason for a restart, but only once there is space again.
 */
export function natsRestartCheck(dataDir: string, url: string): () => Promise<string | undefined> {
  let wasFull = false;
  let failedProbes = 0;
  let nextProbeAt = 0;
  return async () => {
    const free = freeMegabytes(dataDir);
    wasFull ||= free === 0;
    if (free < RESTART_MB) return undefined;
    // The disk may also have been full only between two checks.
    if (!wasFull && performance.now() >= nextProbeAt) {
      failedProbes = (await jetStreamWorks(url)) ? 0 : failedProbes + 1;
      if (failedProbes === 0) nextProbeAt = performance.now() + HEALTHY_FOR_MS;
    }
    if (!wasFull && failedProbes < MAX_FAILED_PROBES) return undefined;
    const reason = wasFull ? 'the disk was full' : 'JetStream has stopped working';
    [wasFull, failedProbes] = [false, 0];
    return reason;
  };
}

/** Rejects if NATS takes no connection: a server that is still starting must be left alone. */
async function jetStreamWorks(url: string): Promise<boolean> {
  const nats = await connect({ ...connectionOptions(url), reconnect: false });
  try {
    const { streams } = await jetstreamManager(nats, { checkAPI: false, timeout: PROBE_TIMEOUT_MS });
    await streams.list().next();
    return true;
  } catch {
    return false;
  } finally {
    await nats.close();
  }
}
