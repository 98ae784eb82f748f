import { RefreshingToken, sessionFromEnvironment } from '#client';
import { messageOf, UsageError } from '../failure.ts';
import { startOnDemand } from '../stack/background.ts';
import { defaultDataDir } from '../stack/data-dir.ts';
import { urlVariable } from '../stack/locate.ts';
import { secretVariable } from '../stack/secret-variable.ts';
import { launchFromDataDir, localUser } from './launcher-file.ts';
import { LaunchedSessions } from './launched-sessions.ts';
import type { SessionSource } from './session-source.ts';

export interface ConnectFlags {
  dataDir?: string;
  connector?: string;
  context?: string;
  sub?: string;
}

/** The session in the environment; else its launcher key; else the one that `up` keeps in the data folder. */
export function findSessions({ dataDir, context, sub }: ConnectFlags): SessionSource {
  if (process.env['CALLWARD_SECURITY_TOKEN']) return givenSession();
  if (dataDir === undefined && process.env['CALLWARD_GATEWAY_URL']) {
    const token = secretVariable('CALLWARD_TOKEN');
    if (!token) throw new UsageError('with CALLWARD_GATEWAY_URL, also set CALLWARD_TOKEN to a launcher key');
    if (!context) throw new UsageError('with a launcher key of your own, name a --context');
    const launch = { url: gatewayUrl(), token, context };
    return new LaunchedSessions(() => launch, sub);
  }
  const folder = dataDir ?? defaultDataDir();
  return new LaunchedSessions(
    () => launchFromDataDir(folder, context),
    sub ?? localUser(),
    (signal) => startOnDemand(folder, signal),
  );
}

const gatewayUrl = () => urlVariable('CALLWARD_GATEWAY_URL', "the gateway's address");

/** A session from the environment is not revoked here: its launcher does that. */
function givenSession(): SessionSource {
  try {
    const token = new RefreshingToken(sessionFromEnvironment());
    const url = gatewayUrl();
    return { current: () => Promise.resolve({ ...token.credentials, url }), close: () => Promise.resolve() };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}
