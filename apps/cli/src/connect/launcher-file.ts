import { userInfo } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../failure.ts';
import { isAlive, type ProcessIdentity } from '../processes/identity.ts';
import { readIfPresent } from '../stack/data-dir.ts';
import { NotRunning } from './session-source.ts';

/** What `up` leaves for `connect` and `hook`. It is apart from `running.json`, so that they never read the admin key. */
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

export function launchFromDataDir(dataDir: string, chosen: string | undefined) {
  const file = readLauncherFile(dataDir);
  // Once `up` has ended, its port may be anyone's, and must not be sent the key.
  if (!file || !isAlive(file.owner)) {
    throw new NotRunning(
      `Callward is not running in ${dataDir}, or its config has no "connect" section. Start it with \`callward up\`.`,
    );
  }
  const [first, second] = file.contexts;
  const context = chosen ?? (second ? undefined : first);
  if (!context) throw new UsageError(`name a --context: one of ${file.contexts.join(', ')}`);
  return { url: file.gatewayUrl, token: file.key.token, context, owner: file.owner };
}

/** Who a session on this machine acts for. In a container, the user may have no name. */
export function localUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
