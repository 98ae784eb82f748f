import { spawn } from 'node:child_process';
import type { ServiceOptions } from '#runtime';
import { callwardBin } from '../installation.ts';
import { localUrl } from '../processes/ports.ts';
import { askReadiness } from '../processes/readiness.ts';
import type { Program } from '../processes/supervised.ts';
import { waitUntil } from '../processes/wait.ts';
import { started } from '../serve/parent-link.ts';
import { withoutSecrets } from './service-options.ts';
import { definitionOf, type ServiceName, sharingServices } from './services.ts';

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
  processOptions: ServiceProcessOptions,
  flags: string[] = [],
): Program {
  const { nodeFlags = [] } = definitionOf(name);
  return {
    name,
    spawn: () =>
      spawnNode([...nodeFlags, callwardBin, 'serve', name, '--supervised', ...flags], processOptions),
    async ready(child, signal) {
      const options = await whenDue();
      await started(child, options, signal);
      await untilServing(options, signal);
    },
  };
}

/** The same for the process that the `sharingServices` run in. */
export function sharedProgram(
  whenDue: (name: ServiceName) => Promise<ServiceOptions>,
  processOptions: ServiceProcessOptions,
  flags: string[],
): Program {
  return {
    name: 'services',
    spawn: () => spawnNode([callwardBin, 'serve-shared', ...flags], processOptions),
    async ready(child, signal) {
      const all = await Promise.all(
        sharingServices.map(async (name) => [name, await whenDue(name)] as const),
      );
      await started(child, Object.fromEntries(all), signal);
      for (const [, options] of all) await untilServing(options, signal);
    },
  };
}

function spawnNode(args: string[], { env = process.env, logFd = 2 }: ServiceProcessOptions) {
  return spawn(process.execPath, args, {
    env: withoutSecrets(env),
    stdio: ['ignore', logFd, logFd, 'ipc'],
    detached: true,
  });
}

async function untilServing({ host, port }: ServiceOptions, signal: AbortSignal): Promise<void> {
  if (port !== undefined) await waitUntil(() => isReady(localUrl(host, port), signal), signal);
}
