import { version } from '../../../apps/cli/src/installation.ts';
import { runCli } from '../../support/cli.ts';
import { tempFolder } from '../../support/folders.ts';

test('--version and --help answer on stdout', async () => {
  expect(await runCli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  expect(await runCli(['up', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--control-port'),
  });
});

const nats = { CALLWARD_NATS_URL: 'nats://127.0.0.1:1' };

test.each([
  [['launch'], {}, /unknown command 'launch'/],
  [['up', '--prot', '1'], {}, /Did you mean --port/],
  [['up', '--port', '65536'], {}, /from 0 to 65535/],
  [['up', '--port', '80a'], {}, /from 0 to 65535/],
  [['up', '--data-dir', ''], {}, /cannot be empty/],
  [['up', '--data-dir', '/dev/null/data'], {}, /cannot use \/dev\/null\/data as the data folder/],
  [['up', '--port', '9000', '--control-port', '9000'], {}, /must differ/],
  [['up', '--config', 'absent.yaml'], {}, /absent\.yaml/],
  [
    ['up'],
    { CALLWARD_DATABASE_URL: 'mysql://user:hunter2@db' },
    /CALLWARD_DATABASE_URL must start with postgres:/,
  ],
  [['serve', 'gatway'], {}, /Allowed choices are .*gateway/],
  [['serve', 'gateway'], {}, /gateway needs CALLWARD_NATS_URL/],
  [['serve', 'sessions'], nats, /sessions needs CALLWARD_DATABASE_URL/],
  [['serve', 'sessions', '--port', '9000'], nats, /does not listen/],
])('callward %j with %j is wrong usage, and says why', async (args, env, reason) => {
  const { code, stdout, stderr } = await runCli(args, { env });
  expect(stderr).toMatch(reason);
  expect(stderr).not.toMatch(/^\s+at |hunter2/m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
});

test('joining a folder where nothing runs says how to start it', async () => {
  const { code, stderr } = await runCli(['serve', 'gateway', '--data-dir', tempFolder()]);
  expect(stderr).toMatch(/not running in .*callward up/);
  expect(code).toBe(1);
});
