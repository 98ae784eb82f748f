import { messageOf } from '../failure.ts';
import { startInBackground } from './background.ts';
import { banner } from './banner.ts';
import { assertNotRunning } from './record.ts';
import { secretsFromEnvironment } from './service-options.ts';
import { signInLink } from './sign-in-link.ts';
import type { StackOptions } from './stack.ts';

/** `up --detach`: the same `up`, in the background. */
export async function runDetached(options: StackOptions): Promise<void> {
  const { dataDir } = options;
  const keyFromEnvironment = secretsFromEnvironment().adminToken !== undefined;
  assertNotRunning(dataDir);
  const flags = Object.entries({
    '--config': options.configFile,
    '--host': options.host,
    '--port': options.port,
    '--control-port': options.controlPort,
    '--metrics-port': options.metricsPort,
    '--workers': options.workers,
  }).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));
  if (options.separateProcesses) flags.push('--separate-processes');
  const stack = await startInBackground(dataDir, () => ({ flags, env: process.env, cwd: process.cwd() }));
  const link = await signInLink({ controlUrl: stack.controlUrl, token: stack.adminToken }).catch(messageOf);
  console.log(banner({ ...stack, dataDir }, { keyFromEnvironment, link, detached: true }));
}
