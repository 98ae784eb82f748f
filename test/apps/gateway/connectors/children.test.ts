import { chmodSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../../support/eventually.ts';
import { tempFolder } from '../../../support/folders.ts';
import { mcpProgram, stdioServer } from '../../../support/mcp.ts';
import { connect, host, isRunning } from './setup.ts';

const isRoot = process.getuid() === 0;

/** A shell that starts a bystander, and a server that outlasts both the end of its input and SIGTERM. */
function wrapped() {
  const file = join(tempFolder(), 'pids');
  const script = 'sleep 120 & echo $$ $! >> "$2"; "$0" "$1" --stubborn; true';
  return {
    entry: { command: 'sh', args: ['-c', script, process.execPath, mcpProgram('mock-server'), file] },
    pids: () => readFileSync(file, 'utf8').trim().split(/\s+/),
  };
}

const expectGone = (pids) => eventually(() => expect(pids.filter(isRunning)).toEqual([]));

test("a child gets its own variables and a small base, and starts in the config's folder", async () => {
  process.env.CALLWARD_ADMIN_TOKEN = 'not-for-children';
  const folder = tempFolder();
  const entry = { ...stdioServer('mock-server', '$HOME; `id`'), env: { PORT: 8080, DEBUG: true } };
  const { result } = connect({ up: entry }, {}, join(folder, 'callward.yaml'));
  const { env, cwd, argv } = await result('up.inspect');
  expect(env).toMatchObject({ PORT: '8080', DEBUG: 'true', PATH: process.env.PATH });
  expect(Object.keys(env).filter((name) => /CALLWARD|JEST|NODE/.test(name))).toEqual([]);
  expect(argv.at(-1)).toBe('$HOME; `id`');
  expect(cwd).toBe(realpathSync(folder));
});

test('one child serves every call, and closing ends it with all that it started', async () => {
  const { entry, pids } = wrapped();
  const { connectors, result } = connect({ up: entry });
  const servers = new Set(
    await Promise.all(Array.from({ length: 50 }, async () => (await result('up.inspect')).pid)),
  );
  expect(servers.size).toBe(1);
  const all = [...servers, ...pids()];
  expect(all.filter(isRunning)).toHaveLength(3);
  await connectors.close();
  await expectGone(all);
});

test('a child that crashes leaves nothing behind', async () => {
  const { entry, pids } = wrapped();
  const { call, result } = connect({ up: entry });
  await result('up.inspect');
  const first = pids();
  expect(await call('up.crash')).toMatchObject({ name: 'UPSTREAM_FAILED' });
  await expectGone(first);
});

test('children end even when the gateway is killed', async () => {
  const { entry, pids } = wrapped();
  const { child, outcomes } = await host({ up: entry }, 'up.inspect', [{}]);
  const all = [outcomes[0].reply.result.pid, ...pids()];
  expect(all.filter(isRunning)).toHaveLength(3);
  child.kill('SIGKILL');
  await expectGone(all);
});

(isRoot ? describe : describe.skip)('as root', () => {
  test('a child runs as its user', async () => {
    const id = (user) => ({
      command: 'sh',
      args: ['-c', 'echo "is $(id -u) in $(id -G)" >&2'],
      cwd: '/',
      user,
    });
    const named = await host({ up: id('nobody') }, 'up.any', [{}]);
    expect(await named.finish()).toMatch(/"is [1-9]\d* in [1-9]\d*"/);
    const numbered = await host({ up: id('4321:8765') }, 'up.any', [{}]);
    expect(await numbered.finish()).toContain('"is 4321 in 8765"');
  });
});

test.each([
  ['no-such-program', '/usr/bin', 'cannot find the command'],
  ['passwd', '/etc', 'cannot start (EACCES) the command'],
])('with a closed folder on the PATH, %s in %s is reported as: %s', async (command, folder, reason) => {
  const closed = tempFolder();
  chmodSync(closed, 0o600);
  const env = { PATH: `${closed}:${folder}`, ...(isRoot && { BECOME_UID: '1234' }) };
  const { finish } = await host({ up: { command, cwd: '/' } }, 'up.any', [{}], env);
  expect(await finish()).toContain(reason);
});

test.each([
  [{ command: 'true', cwd: '/', user: '4321:4321' }, 'cannot switch to the user'],
  [{ command: 'true', user: 'no-such-user' }, 'cannot find the user'],
  [{ command: 'no-such-program --flag', cwd: '/' }, 'its arguments go in'],
  [{ command: 'true', cwd: '/no/such/folder' }, 'no such folder'],
  [{ command: 'false', cwd: '/' }, 'exited with status 1'],
])('%j is refused, and the log says why', async (entry, reason) => {
  const env = { PATH: '/usr/bin:/bin', ...(isRoot && { BECOME_UID: '1234' }) };
  const { outcomes, finish } = await host({ up: entry }, 'up.any', [{}], env);
  expect(outcomes).toMatchObject([{ name: 'UNAVAILABLE' }]);
  expect(await finish()).toContain(reason);
});
