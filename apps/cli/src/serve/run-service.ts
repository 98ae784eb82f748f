import { DEFAULT_DRAIN, type ServiceOptions } from '#runtime';
import { snapshot } from '#runtime/telemetry';
import { messageOf } from '../failure.ts';
import { assertPortFree } from '../processes/ports.ts';
import type { ServiceName } from '../stack/services.ts';
import { announcements, fail, followSignals, type HostingFlags, hostService } from './hosted-service.ts';
import { followParent, reportToParent } from './parent-link.ts';

interface RunFlags extends HostingFlags {
  drainDelay?: number;
  drainTimeout?: number;
}

export async function runAlone(name: ServiceName, options: ServiceOptions, flags: RunFlags): Promise<void> {
  if (options.port) await assertPortFree(options.host, options.port, '--port');
  const { drainDelay = DEFAULT_DRAIN.delayMs / 1000, drainTimeout = DEFAULT_DRAIN.timeoutMs / 1000 } = flags;
  const drain = { delayMs: drainDelay * 1000, timeoutMs: drainTimeout * 1000 };
  const service = hostService(name, flags, options.configFile);
  followSignals(() => [service]);
  const { url } = await service.start({ ...options, drain }).catch(fail);
  announcements().info({ url }, 'started');
}

/** As a child of `up`, or as a worker. The code loads while the stores start. */
export async function runSupervised(name: ServiceName, flags: RunFlags): Promise<void> {
  const options = followParent<ServiceOptions>();
  const service = hostService(name, flags);
  followSignals(() => [service]);
  const { url, notReadyReason } = await service.start(options).catch(fail);
  const answers = {
    notReadyReason,
    snapshot,
    reload: () => service.reload().then(() => undefined, messageOf),
  };
  reportToParent(url, ({ topic }) => answers[topic]());
}
