import { waitUntil } from '../../apps/cli/src/processes/wait.ts';
import { isReady } from '../../apps/cli/src/stack/service-program.ts';
import { definitionOf, type ServiceName } from '../../apps/cli/src/stack/services.ts';
import { spawnCli, type CliOptions } from './cli.ts';

export interface ServeOptions extends CliOptions {
  port?: number;
  /** False: do not wait for `/readyz`. */
  ready?: boolean;
}

/** Runs `callward serve` and resolves once the service is ready: what `spawnCli` gives, and its `url` if it listens. */
export async function serveWith(
  name: ServiceName,
  args: string[],
  { port = 0, ready = true, ...options }: ServeOptions,
) {
  const portFlag = definitionOf(name).port ? ['--port', String(port)] : [];
  const service = spawnCli(['serve', name, ...portFlag, ...args], options);
  const [, url] = await service.printed(new RegExp(`^${name} is (?:running|listening on (\\S+))\\n`, 'm'));
  if (url && ready) {
    const signal = AbortSignal.timeout(50_000);
    await waitUntil(() => isReady(url, signal), signal).catch(async () => {
      await service.stop();
      throw new Error(`${name} never became ready:\n${service.logs()}`);
    });
  }
  return { ...service, url };
}
