import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { CallwardError, requestJson } from '#client';
import { loadConfig } from '#config';
import { type LauncherFile, launcherFileIn, readLauncherFile } from '../connect/launcher-file.ts';
import { UsageError } from '../failure.ts';
import { askControl } from '../operator/api.ts';
import { identify } from '../processes/identity.ts';
import { writePrivate } from './data-dir.ts';
import type { StackAddresses } from './record.ts';

type Key = LauncherFile['key'];

/** Keeps a launcher key for exactly the contexts in the config's `connect` section, and none without it. */
export async function keepLauncherKey(dataDir: string, stack: StackAddresses): Promise<void> {
  const { configFile, gatewayUrl, controlUrl, adminToken } = stack;
  const { contexts } = loadConfig(configFile, ['connect']).connect;
  const control = { controlUrl, token: adminToken };

  const earlier = readLauncherFile(dataDir);
  let key = earlier && (await isAccepted(gatewayUrl, earlier.key)) ? earlier.key : undefined;
  if (key && !isDeepStrictEqual(earlier?.contexts, contexts)) {
    await askControl(control, `/keys/${key.id}`, 'DELETE');
    key = undefined;
  }
  if (contexts.length === 0) return rmSync(launcherFileIn(dataDir), { force: true });

  key ??= await askControl<Key>(control, '/keys', 'POST', {
    // Key names are unique, and another data folder may share this database.
    name: `connect-${crypto.randomUUID().slice(0, 8)}`,
    role: 'launcher',
    contexts,
  }).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError(`${configFile}: connect: ${error.message}`) : error;
  });
  const file: LauncherFile = { owner: identify(process.pid), gatewayUrl, contexts, key };
  writePrivate(launcherFileIn(dataDir), JSON.stringify(file, null, 2));
}

async function isAccepted(gatewayUrl: string, { token }: Key): Promise<boolean> {
  try {
    await requestJson(gatewayUrl, '/v1/seal/sessions?limit=1', { token });
    return true;
  } catch (error) {
    if (error instanceof CallwardError && error.code === 401) return false;
    throw error;
  }
}
