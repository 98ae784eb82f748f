import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { identify, isAlive } from '../../../apps/cli/src/processes/identity.ts';
import { Supervised } from '../../../apps/cli/src/processes/supervised.ts';
import { waitUntil } from '../../../apps/cli/src/processes/wait.ts';

/** A shell script that counts as ready once it has printed something. */
function supervise(script, command = 'sh') {
  const lines: string[] = [];
  const printed: string[] = [];
  const program = {
    name: 'worker',
    spawn: () => spawn(command, ['-c', script], { detached: true }),
    ready: async (child, signal) => void printed.push(String(await once(child.stdout, 'data', { signal }))),
  };
  return { lines, printed, worker: new Supervised(program, { report: (line) => lines.push(line) }) };
}

const until = (check) => waitUntil(check, AbortSignal.timeout(30_000));

test('a program that keeps dying is started again after ever longer pauses', async () => {
  const { worker, lines } = supervise('echo up; sleep 0.1; exit 3');
  await worker.start();
  await until(() => lines.length >= 3);
  await worker.stop();
  expect(lines.slice(0, 3)).toEqual(
    [0.1, 0.2, 0.4].map((s) => `worker exited with code 3; starting it again in ${s} s`),
  );
});

test('a program that never worked fails the start, and a bad config keeps its exit code', async () => {
  await expect(supervise('exit 1').worker.start()).rejects.toMatchObject({ exitCode: 1 });
  await expect(supervise('exit 2').worker.start()).rejects.toMatchObject({ exitCode: 2 });
  await expect(supervise('', '/absent/program').worker.start()).rejects.toThrow(/worker did not run.*ENOENT/);
});

test('what a program started ends with it', async () => {
  const { worker, printed } = supervise('sleep 60 & echo $!; wait');
  await worker.start();
  const grandchild = identify(Number(printed[0]));
  expect(isAlive(grandchild)).toBe(true);
  await worker.stop();
  await until(() => !isAlive(grandchild));
});
