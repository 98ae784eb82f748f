import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

const WATCH = 'read _; for signal; do kill -s "$signal" -- "$0"; done';

/**
 * Has `signals` sent to `target` (a process, or a group if negative) when this process ends, even by SIGKILL:
 * a shell waits on a pipe that only we hold open. The shell ends with `child`, and then this resolves.
 */
export async function signalOnExit(
  child: ChildProcess,
  signals: string[],
  target = child.pid,
): Promise<void> {
  if (target === undefined) return;
  const watcher = spawn('/bin/sh', ['-c', WATCH, String(target), ...signals], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
  });
  child.once('exit', () => watcher.kill('SIGKILL'));
  await once(watcher, 'exit').catch(() => undefined);
}
