import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { keygenAsync } from '@noble/ed25519';
import { isAlive } from '../../../apps/cli/src/processes/identity.ts';
import { waitUntil } from '../../../apps/cli/src/processes/wait.ts';
import { readRecord } from '../../../apps/cli/src/stack/record.ts';
import { isReady } from '../../../apps/cli/src/stack/service-program.ts';
import { startThrowawayStack } from '../../../apps/cli/src/stack/throwaway.ts';
import { openAgent } from '../../support/agent.ts';
import { runCli, spawnCli } from '../../support/cli.ts';
import { seededDataDir, tempFolder, writeConfig } from '../../support/folders.ts';
import { startServers } from '../../support/servers.ts';
import { startStack } from '../../support/stack.ts';
import { sql } from '../../support/stores.ts';

const PUBLIC_KEY = Buffer.from((await keygenAsync()).publicKey).toString('base64');
const freePorts = ['--port', '0', '--control-port', '0'];
const until = (check) => waitUntil(check, AbortSignal.timeout(45_000));
const ready = (url) => isReady(url, AbortSignal.timeout(30_000));
const childrenIn = (dataDir) => Object.values(readRecord(dataDir)?.children ?? {});
const portOf = (url) => new URL(url).port;

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

async function stopLater<T extends { stop(): unknown }>(starting: T | Promise<T>) {
  const running = await starting;
  cleanups.push(() => running.stop());
  return running;
}

async function occupy(port) {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  cleanups.push(() => server.close());
  return String((server.address() as { port: number }).port);
}

async function openSession({ gatewayUrl, adminToken }, context) {
  const response = await fetch(`${gatewayUrl}/v1/seal/sessions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ security_context: context, public_key: PUBLIC_KEY }),
  });
  return response.status;
}

describe('a first start, with the example config', () => {
  let stack;
  beforeAll(async () => {
    const configFile = join(process.cwd(), 'examples/callward.yaml');
    stack = await startStack({
      configFile,
      dataDir: join(tempFolder(), 'a folder', 'data'),
      flags: ['--metrics-port', '0'],
    });
  });
  afterAll(() => stack.stop());

  test('both ports are ready as soon as it says so', async () => {
    expect([await ready(stack.gatewayUrl), await ready(stack.controlUrl)]).toEqual([true, true]);
    for (const text of [stack.gatewayUrl, stack.controlUrl, join(stack.dataDir, 'admin.key')]) {
      expect(stack.logs()).toContain(text);
    }
  });

  test('the key in admin.key is an admin key', async () => {
    const adminToken = readFileSync(join(stack.dataDir, 'admin.key'), 'utf8').trim();
    expect(await openSession({ ...stack, adminToken }, 'researcher')).toBe(201);
  });

  test('an agent can read the sample file at once, and is refused what the example forbids', async () => {
    const agent = await openAgent(stack, { context: 'researcher' });
    expect((await agent.call('fs.read_text_file', { path: 'notes.md' })).text).toContain('# Notes');
    expect((await agent.call('fs.read_text_file', { path: '.env' })).code).toBe(2002);
    expect((await agent.call('fs.edit_file', { path: 'notes.md', edits: [] })).code).toBe(2100);
  });

  test('examples/agent.js makes its two calls', async () => {
    const env = { CALLWARD_GATEWAY_URL: stack.gatewayUrl, CALLWARD_TOKEN: stack.adminToken };
    const { stdout } = await promisify(execFile)(process.execPath, ['examples/agent.js'], { env });
    expect(stdout).toMatch(/notes\.md[^]*Refused with 2002/);
  });

  test('nothing in the data folder is open to other users', () => {
    const open = ['.', ...readdirSync(stack.dataDir)].filter(
      (name) => statSync(join(stack.dataDir, name)).mode & 0o077,
    );
    expect(open).toEqual([]);
  });

  test('no secret is printed, or in the command line or environment of a child', () => {
    const files = Object.values(stack.pids()).flatMap((pid) => [
      `/proc/${Number(pid)}/cmdline`,
      `/proc/${Number(pid)}/environ`,
    ]);
    const visible = [
      stack.logs(),
      ...files.filter(existsSync).map((file) => readFileSync(file, 'utf8')),
    ].join();
    for (const secret of [
      stack.adminToken,
      new URL(stack.natsUrl).password,
      new URL(stack.databaseUrl).password,
    ]) {
      expect(visible.includes(secret)).toBe(false);
    }
  });

  test('the services that share a process keep their own metrics and log names', async () => {
    expect(Object.keys(stack.pids()).sort()).toEqual(['gateway', 'nats', 'postgres', 'services']);
    const having: Record<string, string[]> = {};
    for (const [name, url] of Object.entries<string>(stack.metricsUrls)) {
      await until(() => ready(url));
      const text = await (await fetch(`${url}/metrics`)).text();
      expect(text.match(/^callward_ready.*/gm)).toEqual([`callward_ready{component="${name}"} 1`]);
      for (const [, metric] of text.matchAll(/^# TYPE (\S+)/gm)) (having[metric] ??= []).push(name);
      expect(stack.logs()).toMatch(new RegExp(`"service":"${name}".*"url":"${url}"`));
    }
    expect(having).toMatchObject({
      callward_stream_limit_bytes: ['control'],
      callward_webhook_attempts_total: ['follow-up'],
      callward_postgres_up: ['control', 'sessions', 'audit-writer', 'follow-up'],
    });
  });

  test('a second up on the same folder is refused, and harms nothing', async () => {
    const { code, stderr } = await runCli(['up', '--data-dir', stack.dataDir, ...freePorts]);
    expect(stderr).toContain(`already running in ${stack.dataDir} (process ${stack.up.pid})`);
    expect(code).toBe(1);
    expect(readRecord(stack.dataDir)?.owner.pid).toBe(stack.up.pid);
  });

  test('serve joins it as a replica, and stops cleanly', async () => {
    const replica = await stack.serve('gateway');
    expect(await openSession({ ...stack, gatewayUrl: replica.url }, 'researcher')).toBe(201);
    expect((await replica.stop()).code).toBe(0);
  });

  test.each(['gateway', 'services', 'postgres', 'nats'])(
    'a killed %s comes back on its port',
    async (name) => {
      const before = stack.pids()[name];
      process.kill(before, 'SIGKILL');
      await until(() => stack.pids()[name] !== before);
      await until(async () => (await ready(stack.gatewayUrl)) && ready(stack.controlUrl));
      await until(async () => (await openSession(stack, 'researcher')) === 201);
      expect(stack.logs()).toContain(`${name} was ended by SIGKILL`);
    },
  );

  test('Ctrl-C, even twice, leaves no process behind', async () => {
    const children = childrenIn(stack.dataDir);
    expect(children.filter(isAlive).length).toBe(4);
    stack.up.pressCtrlC();
    stack.up.pressCtrlC();
    expect((await stack.up.exited).code).toBe(0);
    expect(children.filter(isAlive)).toEqual([]);
    expect(stack.logs()).not.toContain('did not stop in time');
  });
});

test('after up is killed, the next keeps the data, the key and the ports of the stores', async () => {
  const dataDir = await seededDataDir();
  const first = await stopLater(startStack({ dataDir }));
  await sql(first, 'create table kept as select 7 as n');
  const orphans = childrenIn(dataDir);
  first.up.signal('SIGKILL');
  const second = await stopLater(startStack({ dataDir }));
  expect(orphans.filter(isAlive)).toEqual([]);
  expect(second).toMatchObject({ adminToken: first.adminToken, natsUrl: first.natsUrl });
  expect(await sql(first, 'select n from kept')).toEqual([{ n: 7 }]);

  const children = childrenIn(dataDir);
  second.up.signal('SIGKILL');
  await until(() => !children.some(isAlive));
});

test('SIGHUP puts a changed config in force, and a bad one changes nothing', async () => {
  const stack = await stopLater(startStack({ config: { contexts: [{ name: 'first' }] } }));
  const pids = stack.pids();
  stack.reload({ contexts: [{ name: 'second' }] });
  await until(async () => (await openSession(stack, 'second')) === 201);
  stack.reload({ contexs: [] });
  await stack.up.printed(/the config in force stays: .*contexs/);
  expect(await openSession(stack, 'second')).toBe(201);
  expect(stack.pids()).toEqual(pids);
});

test('given stores and a key, it starts no servers, keeps no admin key and hides them from its children', async () => {
  const { databaseUrl, natsUrl, adminToken } = await stopLater(startServers());
  const env = {
    CALLWARD_DATABASE_URL: databaseUrl,
    CALLWARD_NATS_URL: natsUrl,
    CALLWARD_ADMIN_TOKEN: adminToken,
  };
  const stack = await stopLater(
    startStack({ dataDir: tempFolder(), env, config: { contexts: [{ name: 'c' }] } }),
  );
  expect(await openSession({ ...stack, adminToken }, 'c')).toBe(201);
  expect(readdirSync(stack.dataDir)).toEqual([
    'audit.key',
    'audit.pub',
    'grant.key',
    'payload.key',
    'running.json',
  ]);
  const environments = [`/proc/${stack.pids().gateway}/environ`]
    .filter(existsSync)
    .map((file) => readFileSync(file));
  expect(Object.keys(env).filter((name) => environments.join().includes(name))).toEqual([]);
});

test('a store whose port has been taken moves, and says so', async () => {
  const dataDir = await seededDataDir();
  const taken = await occupy(0);
  writeFileSync(join(dataDir, 'postgres.port'), taken);
  const stack = await stopLater(startStack({ dataDir }));
  expect(stack.logs()).toContain(
    `port ${taken} is now in use by something else: postgres moves to port ${portOf(stack.databaseUrl)}`,
  );
});

test('Ctrl-C during the start leaves nothing behind', async () => {
  const dataDir = tempFolder();
  const up = await stopLater(spawnCli(['up', '--data-dir', dataDir, ...freePorts]));
  await until(() => childrenIn(dataDir).length > 0);
  const children = childrenIn(dataDir);
  up.pressCtrlC();
  expect((await up.exited).code).toBe(0);
  expect(children.filter(isAlive)).toEqual([]);
  expect(readdirSync(dataDir).filter((name) => /running|new/.test(name))).toEqual([]);
});

test('a throwaway stack removes its folder', async () => {
  const stack = await stopLater(
    startThrowawayStack({ env: { ...process.env, CALLWARD_LOG_LEVEL: 'silent' } }),
  );
  expect(await ready(stack.gatewayUrl)).toBe(true);
  await stack.stop();
  expect(existsSync(stack.dataDir)).toBe(false);
});

describe('a start that cannot work', () => {
  test('a bad ./callward.yaml is refused before anything is made', async () => {
    const cwd = tempFolder();
    writeConfig('contexts: []\npolices: []\n', join(cwd, 'callward.yaml'));
    const { code, stderr } = await runCli(['up', '--data-dir', 'data', ...freePorts], { cwd });
    expect(stderr).toMatch(/callward\.yaml:2:.*policies/);
    expect(code).toBe(2);
    expect(readdirSync(cwd)).toEqual(['callward.yaml']);
  });

  test('a busy port is named, with its flag', async () => {
    const port = await occupy(0);
    const { code, stderr } = await runCli([
      'up',
      '--data-dir',
      tempFolder(),
      '--port',
      '0',
      '--control-port',
      port,
    ]);
    expect(stderr).toMatch(new RegExp(`port ${port} .* in use.* --control-port`));
    expect(code).toBe(1);
  });

  test('a database of another major version is named, with the remedy', async () => {
    const dataDir = await seededDataDir();
    writeFileSync(join(dataDir, 'postgres/PG_VERSION'), '99\n');
    // With no PATH there is no apt-get to ask.
    const { code, stderr } = await runCli(['up', '--data-dir', dataDir, ...freePorts], { env: { PATH: '' } });
    expect(stderr).toMatch(/Postgres 99, which made .* is not installed.*CALLWARD_DATABASE_URL/);
    expect(code).toBe(1);
  });

  test('a store that will not start is quoted', async () => {
    const dataDir = await seededDataDir();
    writeFileSync(join(dataDir, 'postgres/pg_hba.conf'), 'nonsense\n');
    const { code, stderr } = await runCli(['up', '--data-dir', dataDir, ...freePorts]);
    expect(stderr).toMatch(/could not start: postgres exited .*pg_hba\.conf/);
    expect(code).toBe(1);
  });
});
