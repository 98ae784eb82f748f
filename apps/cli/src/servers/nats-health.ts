import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { connectionOptions } from '#bus';
import { freeMegabytes, RESTART_MB } from './disk.ts';

/**
 * After a write fails for lack of space, NATS turns JetStream off (or, in later versions, that stream) until it is
 * restarted. The check gives the reason for a restart, but only once there is space again.
 */
export function natsRestartCheck(dataDir: string, url: string): () => Promise<string | undefined> {
  let wasFull = false;
  return async () => {
    const free = freeMegabytes(dataDir);
    wasFull ||= free === 0;
    if (free < RESTART_MB) return undefined;
    if (!wasFull) return (await isJetStreamOff(url)) ? 'it has turned JetStream off' : undefined;
    wasFull = false;
    return 'the disk was full';
  };
}

/** Only the server's own answer counts: one that is slow or still starting is left alone. */
async function isJetStreamOff(url: string): Promise<boolean> {
  const nats = await connect({ ...connectionOptions(url), reconnect: false });
  try {
    await jetstreamManager(nats);
    return false;
  } catch (error) {
    return error instanceof Error && /jetstream (is )?not enabled/i.test(error.message);
  } finally {
    await nats.close();
  }
}
