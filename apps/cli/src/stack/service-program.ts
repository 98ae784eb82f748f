import { spawn } from 'node:child_process';
import type { ServiceOptions } from '#runtime';
import { callwardBin } from '../installation.ts';
import { localUrl } from '../processes/ports.ts';
import { askReadiness } from '../processes/readiness.ts';
import type { Program } from '../processes/supervised.ts';
import { waitUntil } from '../processes/wait.ts';
import { started } from '../serve/parent-link.ts';
import { withoutSecrets } from './service-options.ts';
import { definitionOf, type ServiceName } from './services.ts';

export interface ServiceProcessOptions {
  /** The services' environment, from which `${NAME}` in the config is read. Default: ours. */
  env?: NodeJS.ProcessEnv;
  /** An open file for the services' logs. Default: our stderr. */
  logFd?: number;
}

export const isReady = async (url: string, signal: AbortSignal) => (await askReadiness(url, signal)).ready;

/** A service as a child process. It loads its code at once, and starts when `whenDue` gives it its options. */
export function serviceProgram(
  name: ServiceName,
  whenDue: () => Promise<ServiceOptions>,
  { env = process.env, logFd = 2 }: ServiceProcessOptions,
  flags: string[] = [],
): Program {
  return {
    name,
    spawn: () =>
      spawn(
        process.execPath,
        [...(definitionOf(name).nodeFlags ?? []), callwardBin, 'serve', name, '--supervised', ...flags],
        {
          env: withoutSecrets(env),
          stdio: ['ignore', logFd, logFd, 'ipc'],
          detached: true,
        },
      ),
    async ready(child, signal) {
      const options = await whenDue();
      await started(child, options, signal);
      if (options.port === undefined) return;
      const url = localUrl(options.host, options.port);
      await waitUntil(() => isReady(url, signal), signal);
    },
  };
}
