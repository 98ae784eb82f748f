import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Sandbox } from '../../../../apps/gateway/src/connectors/mcp/stdio/sandbox.ts';
import { sandboxSetting } from '../../../../apps/cli/src/servers/sandbox-programs.ts';
import { connectorLines } from '../../../../apps/cli/src/operator/connector-lines.ts';
import { tempFolder } from '../../../support/folders.ts';
import { stdioServer } from '../../../support/mcp.ts';
import { connect } from './setup.ts';

const inRepo = (path) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url));
const CODE = ['node_modules', 'package.json', 'test/fixtures/mcp'].map(inRepo);
const reaching = stdioServer('reaching-server');

/** A project folder that holds the config, the data folder and a folder of notes. */
function project() {
  const folder = tempFolder();
  const [configFile, dataDir, notes] = ['callward.yaml', 'data', 'notes'].map((name) => join(folder, name));
  for (const each of [dataDir, notes]) mkdirSync(each);
  const key = join(dataDir, 'admin.key');
  writeFileSync(key, 'a dummy key');
  writeFileSync(join(notes, 'a.txt'), 'a note');
  async function start(entry, changes = {}) {
    const sandbox = new Sandbox({ ...sandboxSetting({ dataDir, configFile }), ...changes });
    const started = connect({ s: entry }, {}, configFile, sandbox);
    const report = () => started.connectors.reports('default')[0];
    while (report().status !== 'up' && !report().reason) await new Promise((done) => setTimeout(done, 20));
    return { ...started, report, ask: (tool, args) => started.result(`s.${tool}`, args) };
  }
  return { folder, configFile, dataDir, notes, key, start };
}

async function website(text) {
  const site = { requests: 0 };
  const server = createServer((_, response) => {
    site.requests++;
    response.end(text);
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(site, { host: `127.0.0.1:${server.address().port}` });
}

describe('by default', () => {
  test("a server cannot see Callward's files or processes, and works as before", async () => {
    const { folder, configFile, dataDir, notes, key, start } = project();
    const { ask, report } = await start({ ...reaching, env: { GREETING: 'a b' } });
    expect(report().unconfined).toBeUndefined();
    symlinkSync(key, join(notes, 'link'));
    for (const path of [key, configFile, join(notes, 'link'), `/proc/${process.pid}/environ`]) {
      expect(await ask('read', { path })).toHaveProperty('failed');
    }
    expect(await ask('write', { path: configFile })).toHaveProperty('failed');
    expect(await ask('write', { path: join(dataDir, 'lost.txt') })).toHaveProperty('failed', 'EROFS');
    expect((await ask('list', { path: dataDir })).value).toEqual([]);

    await ask('write', { path: 'new.txt' });
    expect(readFileSync(join(folder, 'new.txt'), 'utf8')).toBe('written');
    await ask('git', { args: ['init', '-q'] });
    await ask('git', { args: ['add', 'notes/a.txt'] });
    expect((await ask('git', { args: ['ls-files'] })).value).toBe('notes/a.txt\n');
    const { host } = await website('hello');
    expect((await ask('fetch', { url: `http://${host}`, direct: true })).value).toBe('hello');
    expect((await ask('self')).value).toMatchObject({ uid: process.getuid(), env: { GREETING: 'a b' } });
  });

  test('a server has time to end after SIGTERM', async () => {
    const { folder, start } = project();
    const { ask, connectors } = await start(reaching);
    await ask('linger', { path: 'ended' });
    await connectors.close();
    expect(readFileSync(join(folder, 'ended'), 'utf8')).toBe('in good order');
  });

  test.each([
    [{}, 'exited with status 7'],
    [{ signal: 'SIGKILL' }, 'was ended by SIGKILL'],
  ])('how a server ended is told: %j', async (args, how) => {
    const { call } = await project().start(reaching);
    expect((await call('s.end', args)).message).toContain(how);
  });

  test('a server runs confined as the user that it names', async () => {
    const [uid, gid] = process.getuid() === 0 ? [65534, 65534] : [process.getuid(), process.getgid()];
    const script = `test "$(id -u)" = ${uid} && test "$$" = 2 && exit 9`;
    const { report } = await project().start({
      command: 'sh',
      args: ['-c', script],
      cwd: '/',
      user: `${uid}:${gid}`,
    });
    expect(report()).toMatchObject({ unconfined: undefined, reason: expect.stringContaining('status 9') });
  });

  test('a missing command is named', async () => {
    const { report } = await project().start({ command: 'no-such-server' });
    expect(report().reason).toContain('cannot find the command "no-such-server"');
  });

  test.each([
    [{}, { find: async () => ({ file: '/bin/false', env: {} }) }, '/bin/false failed'],
    [{ confine: false }, {}, '"confine" is false'],
  ])('a server that cannot be confined runs, and the operator is told: %j', async (entry, changes, why) => {
    const { key, start } = project();
    const { ask, report } = await start({ ...reaching, ...entry }, changes);
    expect((await ask('read', { path: key })).value).toBe('a dummy key');
    const view = { ...report(), replicas: [{ ...report(), host: 'h' }], silent_replicas: 0, changes: [] };
    expect(connectorLines(view)).toContain(`  h  not confined: ${why}`);
  });
});

describe('with `confine`', () => {
  test('the filesystem server cannot follow a link out of its folders, even if it allows itself everything', async () => {
    const { folder, notes, key, start } = project();
    const outside = join(tempFolder(), 'outside.txt');
    writeFileSync(outside, 'not for the server');
    symlinkSync(outside, join(notes, 'link'));
    const { ask, report } = await start({
      command: process.execPath,
      args: [inRepo('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), '/'],
      confine: { read: [...CODE, '.'], write: ['notes'] },
    });
    expect(report().reason).toBeUndefined();
    expect((await ask('read_text_file', { path: join(notes, 'a.txt') })).content[0].text).toBe('a note');
    for (const path of [join(notes, 'link'), outside, key]) {
      expect(await ask('read_text_file', { path })).toMatchObject({ isError: true });
    }
    for (const path of [join(notes, 'b.txt'), join(folder, 'b.txt'), outside])
      await ask('write_file', { path, content: 'b' });
    expect(readFileSync(join(notes, 'b.txt'), 'utf8')).toBe('b');
    expect(existsSync(join(folder, 'b.txt'))).toBe(false);
    expect(readFileSync(outside, 'utf8')).toBe('not for the server');
  });

  test('a fetch server reaches only its listed port, and gets its arguments and variables as written', async () => {
    const [listed, other] = await Promise.all([website('listed'), website('other')]);
    const { folder, configFile, key, start } = project();
    const text = `it's "a" $b \`c\` ! * \\`;
    const { ask, report, connectors } = await start({
      ...stdioServer('reaching-server', '--debug', text, ''),
      env: { GREETING: text },
      confine: { read: CODE, write: ['.'], hosts: [listed.host] },
    });
    expect(report().reason).toBeUndefined();
    expect((await ask('fetch', { url: `http://${listed.host}` })).value).toBe('listed');
    for (const direct of [false, true]) await ask('fetch', { url: `http://${other.host}`, direct });
    expect(other.requests).toBe(0);
    expect((await ask('self')).value).toMatchObject({
      cwd: folder,
      args: ['--debug', text, ''],
      env: { GREETING: text },
    });
    expect((await ask('read', { path: configFile })).value ?? '').toBe('');
    expect(await ask('read', { path: key })).toHaveProperty('failed');
    await ask('write', { path: configFile });
    expect(readFileSync(configFile, 'utf8')).toContain('connectors');
    const { TMPDIR } = (await ask('self')).value.env;
    for (const path of ['new.txt', join(TMPDIR, 'a')])
      expect((await ask('write', { path })).value).toBe('ok');
    await connectors.close();
    expect(existsSync(TMPDIR)).toBe(false);
  });

  test.each([
    [{ read: ['missing'] }, {}, /cannot be confined: .*missing does not exist/],
    [{}, { find: () => Promise.reject(new Error('not installed')) }, /cannot be confined: not installed/],
  ])('a server stays down if it cannot be honoured: %j', async (confine, changes, why) => {
    const { report } = await project().start({ ...reaching, confine }, changes);
    expect(report()).toMatchObject({ status: 'down', reason: expect.stringMatching(why) });
  });

  test.each([
    [{ hosts: ['https://example.com'] }, /must be a host/],
    [{ read: ['/srv/*'] }, /without wildcards/],
    [{ reed: [] }, /reed/],
  ])('%j is refused', (confine, why) => {
    expect(() => connect({ s: { ...reaching, confine } })).toThrow(why);
  });
});
