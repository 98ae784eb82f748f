import { join } from 'node:path';
import type { ProcessIdentity } from '../processes/identity.ts';
import { readIfPresent } from '../stack/data-dir.ts';

/** What `up` leaves for `connect`. It is apart from `running.json`, so that `connect` never reads the admin key. */
export interface LauncherFile {
  /** The `up` that wrote it. */
  owner: ProcessIdentity;
  gatewayUrl: string;
  contexts: string[];
  key: { id: string; token: string };
}

export const launcherFileIn = (dataDir: string) => join(dataDir, 'launcher.json');

export function readLauncherFile(dataDir: string): LauncherFile | undefined {
  const text = readIfPresent(launcherFileIn(dataDir));
  return text === undefined ? undefined : (JSON.parse(text) as LauncherFile);
}
