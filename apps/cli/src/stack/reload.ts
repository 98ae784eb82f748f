import { Failure } from '../failure.ts';
import { signalProcess } from '../processes/identity.ts';
import { waitUntil } from '../processes/wait.ts';
import { readRecord, runningStack } from './record.ts';

const TIMEOUT_MS = 150_000;

/** Has the `up` of a data folder read its config file again, and resolves with what changed once it is in force. */
export async function reloadStack(dataDir: string): Promise<string[]> {
  const outcome = () => (runningStack(dataDir), readRecord(dataDir));
  const askedAt = Date.now();
  const owner = outcome()?.owner;
  if (owner) signalProcess(owner.pid, 'SIGHUP');
  await waitUntil(() => (outcome()?.lastReload?.askedAt ?? 0) >= askedAt, AbortSignal.timeout(TIMEOUT_MS));
  const reload = outcome()?.lastReload;
  if (!reload || 'fault' in reload) throw new Failure(reload?.fault ?? 'Callward was restarted');
  return reload.changes;
}
