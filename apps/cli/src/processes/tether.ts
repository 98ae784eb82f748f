import { spawn, type ChildProcess } from 'node:child_process';

/**
 * Has `child` interrupted when this process ends, even by SIGKILL: a shell waits on a pipe that only we hold open.
 * For programs that cannot watch their parent themselves.
 */
export function tether<Child extends ChildProcess>(child: Child): Child {
  if (child.pid === undefined) return child;
  const watcher = spawn('/bin/sh', ['-c', 'read _; kill -INT "$0"; kill -CONT "$0"', String(child.pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
  });
  child.once('exit', () => watcher.kill('SIGKILL'));
  return child;
}
