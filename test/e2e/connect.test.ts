import assert from 'node:assert';
import { readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as TransportV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parseDocument } from 'yaml';
import { signEnvelope } from '#client';
import { launcherFileIn, readLauncherFile } from '../../apps/cli/src/connect/launcher-file.ts';
import { keepLauncherKey } from '../../apps/cli/src/stack/launcher-key.ts';
import { http, mockServer, openAgent, storedEvents } from '../support/agent.ts';
import { runCli } from '../support/cli.ts';
import { startConnect } from '../support/connect.ts';
import { eventually } from '../support/eventually.ts';
import { seededDataDir, tempFolder, writeConfig } from '../support/folders.ts';
import { ok, operatorApi } from '../support/operator.ts';
import { startStack } from '../support/stack.ts';

const project = tempFolder();
const configFile = join(project, 'callward.yaml');
const LONG_NAME = 'warehouse-inventory-europe-production-second-floor';

function reference(name, ...args) {
  const program = `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;
  return { command: process.execPath, args: [fileURLToPath(new URL(program, import.meta.url)), ...args] };
}

let stack, dataDir, entry;
beforeAll(async () => {
  const mcpServers = {
    fs: reference('filesystem', '.'),
    memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: join(project, 'memory.jsonl') } },
    everything: reference('everything', 'stdio'),
    mock: mockServer,
    [LONG_NAME]: mockServer,
  };
  writeFileSync(join(project, 'mcp.json'), JSON.stringify({ mcpServers }));
  writeFileSync(join(project, '.env'), 'KEY=1');
  dataDir = await seededDataDir();
  const { stdout } = await runCli(['init', '--from', 'mcp.json', '--data-dir', dataDir], { cwd: project });
  entry = { ...JSON.parse(stdout).mcpServers.callward, stderr: 'ignore' };
  // With no settings, the mock's tools would count as sends that return untrusted content.
  const config = parseDocument(readFileSync(configFile, 'utf8'));
  for (const name of ['mock', LONG_NAME])
    config.setIn(['connectors', name, 'tools'], { '*': { effect: 'read' } });
  writeFileSync(configFile, config.toString());
  stack = await startStack({ configFile, dataDir });
  const probe = connect();
  await eventually(async () => assert.equal((await probe.connectors()).length, 5));
  await probe.leave();
});
afterAll(() => stack?.stop());

const connect = (...args) => startConnect(['--data-dir', dataDir, ...args]);
const sessionUrl = (id) => `${stack.gatewayUrl}/v1/seal/sessions/${id}`;
const codeOf = ({ result }) => result._meta?.['callward/error']?.code;

test("policy check names each server's profile, and the tools that are guessed", async () => {
  const { stdout } = await runCli(['policy', 'check', configFile, '--data-dir', dataDir, '--strict']);
  expect(stdout).toContain('fs: uses the shipped profile "filesystem"');
  expect(stdout).toMatch(/^mock: .* is guessed for .*inspect/m);
  expect(stdout).not.toMatch(/^(fs|memory): .* guessed/m);
});

describe('under the config that init writes', () => {
  const info = { name: 'test', version: '1' };
  const modern = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

  test.each([
    ['1.x', () => [new ClientV1(info), new TransportV1(entry)]],
    ['2.x', () => [new Client(info), new StdioClientTransport(entry)]],
    ['2.x without a handshake', () => [new Client(info, modern), new StdioClientTransport(entry)]],
  ])('the official client %s does ordinary work, and is refused a secret', async (name, make) => {
    const [client, transport] = make();
    await client.connect(transport);
    try {
      const { tools } = await client.listTools();
      expect(tools.filter((tool) => !/^[\w-]{1,48}$/.test(tool.name))).toEqual([]);
      const call = (tool, args) => client.callTool({ name: tool, arguments: args });
      const folder = join(project, name);
      const [path, moved] = [join(folder, 'a.md'), join(folder, 'b.md')];
      const entity = {
        name,
        entityType: 'client',
        observations: ['mira@example.org likes http://localhost:3000'],
      };
      for (const [tool, args] of [
        ['fs__list_allowed_directories', {}],
        ['fs__create_directory', { path: folder }],
        ['fs__write_file', { path, content: 'Run `rm -rf dist`, then open http://localhost:3000' }],
        ['fs__edit_file', { path, edits: [{ oldText: 'http://localhost:3000', newText: 'Malmö' }] }],
        ['fs__move_file', { source: path, destination: moved }],
        ['fs__read_multiple_files', { paths: [moved] }],
        ['fs__search_files', { path: '.', pattern: '**/*.md' }],
        ['fs__directory_tree', { path: folder, excludePatterns: ['node_modules'] }],
        ['memory__create_entities', { entities: [entity] }],
        ['memory__search_nodes', { query: 'mira' }],
        ['everything__get-sum', { a: 1, b: 2.5 }],
        ['everything__get-tiny-image', {}],
        ['everything__get-structured-content', { location: 'Chicago' }],
      ]) {
        expect([tool, await call(tool, args)]).toEqual([
          tool,
          expect.not.objectContaining({ isError: true }),
        ]);
      }
      expect((await call('fs__read_text_file', { path: moved })).structuredContent.content).toMatch(/Malmö$/);
      expect((await call('memory__read_graph', {})).structuredContent.entities).toContainEqual(entity);
      expect(await call('fs__read_text_file', { path: '.env' })).toMatchObject({
        isError: true,
        _meta: { 'callward/error': { code: 2100 } },
      });
    } finally {
      await client.close();
    }
  });

  test("Callward's own files and destructive commands are refused, and the refusals are in the trail", async () => {
    const client = connect();
    symlinkSync('.env', join(project, 'notes.txt'));
    const record = relative(project, join(dataDir, 'running.json'));
    for (const path of [configFile, 'mcp.json', join(dataDir, 'admin.key'), record, 'notes.txt']) {
      expect([path, codeOf(await client.call('fs__read_text_file', { path }))]).toEqual([path, 2100]);
    }
    expect(codeOf(await client.call('mock__inspect', { url: stack.controlUrl }))).toBe(2100);
    expect(codeOf(await client.call('mock__inspect', { command: 'cat .env' }))).toBe(2100);
    expect(codeOf(await client.call('gone__tool'))).toBe(2006);
    const events = await storedEvents(stack, { session_id: await client.sessionId(), verdict: 'deny' }, 8);
    expect(events.slice(-2)).toMatchObject([
      { tool_name: 'mock.inspect', door: 'signed' },
      { tool_name: 'gone.tool' },
    ]);
    await client.leave();
  });
});

describe('on the wire', () => {
  let client;
  beforeAll(() => (client = connect()));
  afterAll(() => client.leave());

  test('numbers keep every digit, both ways', async () => {
    const args = '{"id":1311768467463790321,"fee":2e-05,"limit":25.0,"text":"a\u2028b"}';
    const line = await client.exchange(
      `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"mock__inspect","arguments":${args}}}`,
    );
    expect(line).toContain('"id":9007199254740993,');
    expect(JSON.parse(line).result.line).toContain(args);
    const result = '{"content":[],"structuredContent":{"id":1311768467463790321,"limit":25.0}}';
    const params = {
      name: 'mock__raw',
      arguments: { messages: [`{"jsonrpc":"2.0","id":$ID,"result":${result}}`] },
    };
    expect(
      await client.exchange(JSON.stringify({ jsonrpc: '2.0', id: 'a', method: 'tools/call', params })),
    ).toContain(result);
  });

  test('a shortened name reaches its tool, even if this run never listed it', async () => {
    const { tools } = (await client.request('tools/list')).result;
    const { name } = tools.find((tool) => tool.name.startsWith('warehouse-inve__inspect'));
    const other = connect();
    expect((await other.call(name)).result.line).toContain('"name":"inspect"');
    await other.leave();
  });

  test.each([
    ['{"jsonrpc":', -32700],
    ['[{"jsonrpc":"2.0","id":1,"method":"ping"}]', -32600],
    ['{"jsonrpc":"2.0","id":1,"method":"resources/list"}', -32601],
    ['{"jsonrpc":"2.0","id":1,"method":"tools/call"}', -32602],
    [
      '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"1"}}}',
      -32022,
    ],
  ])('%s is an error', async (line, code) => {
    expect(JSON.parse(await client.exchange(line)).error.code).toBe(code);
  });

  test('a cancelled call is cancelled at the server, and gets no answer', async () => {
    const seen = async () => (await client.call('mock__inspect')).result.seen;
    client.send({ id: 'doomed', method: 'tools/call', params: { name: 'mock__hang' } });
    const { id } = await eventually(async () => {
      const hang = (await seen()).find(({ name }) => name === 'hang');
      expect(hang).toBeDefined();
      return hang;
    });
    client.send({ method: 'notifications/cancelled', params: { requestId: 'doomed' } });
    await eventually(async () =>
      expect(await seen()).toContainEqual(
        expect.objectContaining({ method: 'notifications/cancelled', requestId: id }),
      ),
    );
    expect(client.messages().filter((message) => message.id === 'doomed')).toEqual([]);
  });
});

test.each([
  ['resources/list', {}],
  ['resources/read', { uri: 'demo://resource/static/document/features.md' }],
  ['tools/call', { name: 'get-sum', arguments: { a: 1, b: 2 } }],
])('the MCP endpoint serves a signed %s once, and not if it was altered', async (method, params) => {
  const agent = await openAgent(stack, { context: 'agent' });
  const envelope = await signEnvelope(agent, { jsonrpc: '2.0', id: 1, method, params });
  const codeFor = async (body) => {
    const headers = { 'content-type': 'application/json', 'callward-envelope': 'seal/v1' };
    const response = await fetch(`${stack.gatewayUrl}/mcp/everything`, { method: 'POST', headers, body });
    const { error, result } = await response.json();
    return (error?.data ?? result._meta)?.['callward/error']?.name;
  };
  expect(await codeFor(envelope.replace('"id":1', '"id":2'))).toMatch(/^SIGNATURE/);
  expect(await codeFor(envelope)).toBeUndefined();
  expect(await codeFor(envelope)).toBe('TOKEN_EXPIRED');
});

describe('sessions', () => {
  test.each(['input', 'SIGTERM'])('its own session is revoked when it is ended by %s', async (how) => {
    const client = connect('--sub', 'ada');
    const url = sessionUrl(await client.sessionId());
    expect((await http('GET', url, { token: stack.adminToken })).body).toMatchObject({ sub: 'ada' });
    expect(await client.leave(how === 'input' ? undefined : how)).toBe(0);
    expect((await http('GET', url, { token: stack.adminToken })).status).toBe(404);
  });

  test('a session in the environment is used, and left open', async () => {
    const agent = await openAgent(stack, { context: 'agent' });
    const env = {
      CALLWARD_GATEWAY_URL: stack.gatewayUrl,
      CALLWARD_SECURITY_TOKEN: agent.securityToken,
      CALLWARD_PRIVATE_KEY: agent.privateKey,
    };
    const client = startConnect([], env);
    expect(codeOf(await client.call('mock__inspect'))).toBeUndefined();
    await client.leave();
    await storedEvents(stack, { session_id: agent.sessionId, type: 'ToolCallAuthorized' });
    expect((await agent.call('mock.inspect')).status).toBe(200);

    await http('DELETE', sessionUrl(agent.sessionId), { token: stack.adminToken });
    const revoked = startConnect([], env);
    expect(codeOf(await revoked.call('mock__inspect'))).toBe(1005);
    await revoked.leave();
  });

  test("a launcher key opens one, and an admin's is refused", async () => {
    const withKey = (key) =>
      startConnect(['--context', 'agent'], { CALLWARD_GATEWAY_URL: stack.gatewayUrl, CALLWARD_TOKEN: key });
    const launcher = withKey(readLauncherFile(dataDir).key.token);
    expect(codeOf(await launcher.call('mock__inspect'))).toBeUndefined();
    await launcher.leave();

    const admin = withKey(stack.adminToken);
    expect(await admin.exited).toBe(2);
    expect(admin.stderr()).toContain('launcher key');
    expect(admin.stderr()).not.toContain('opened session');
  });

  test('a client that starts during a halt is told of its tools when the halt ends', async () => {
    const halt = (halted) => ok(operatorApi(stack)('PUT', '/halt', { halted }));
    await halt(true);
    const client = connect();
    await client.request('initialize', { protocolVersion: '2025-06-18' });
    expect((await client.request('tools/list')).error.code).toBe(2105);
    // It looks again every two seconds, and must meet the halt when it does.
    await sleep(2500);
    await halt(false);
    await eventually(() => expect(client.messages().at(-1).method).toBe('notifications/tools/list_changed'));
    await client.leave();
  });

  test('it outlives a restart on other ports, in the same session and with the same key', async () => {
    const client = connect();
    const id = await client.sessionId();
    const { key } = readLauncherFile(dataDir);
    await stack.stop();
    const early = connect();
    expect(
      (await early.request('initialize', { protocolVersion: '2025-06-18' })).result.protocolVersion,
    ).toBe('2025-06-18');

    writeFileSync(configFile, `${readFileSync(configFile, 'utf8')}\ntokens: { life_seconds: 6 }\n`);
    stack = await startStack({ configFile, dataDir });
    for (const each of [client, early]) {
      await eventually(async () => expect(codeOf(await each.call('mock__inspect'))).toBeUndefined());
    }
    await storedEvents(stack, { session_id: id, type: 'ToolCallAuthorized' });
    expect(readLauncherFile(dataDir).key).toEqual(key);
    await Promise.all([client.leave(), early.leave()]);
  });

  test('it refreshes its token, renews a session that ran out in a sleep, and stays out once revoked or while halted', async () => {
    const clients = [connect(), connect(), connect(), connect(), connect()];
    const [awake, asleep, revoked, revokedAsleep, haltedAsleep] = clients;
    const ids = await Promise.all(clients.map((client) => client.sessionId()));
    const signalSleepers = (signal) =>
      [asleep, revokedAsleep, haltedAsleep].map(({ pid }) => process.kill(pid, signal));
    signalSleepers('SIGSTOP');
    for (const id of ids.slice(2, 4)) await http('DELETE', sessionUrl(id), { token: stack.adminToken });
    const halt = (halted) => ok(operatorApi(stack)('PUT', '/halt', { halted, session_id: ids[4] }));
    await halt(true);
    // By the fifth, the first tokens of them all have expired.
    await storedEvents(stack, { session_id: ids[0], type: 'TokenIssued' }, 5).finally(() =>
      signalSleepers('SIGCONT'),
    );

    expect(codeOf(await awake.call('mock__inspect'))).toBeUndefined();
    expect(codeOf(await asleep.call('mock__inspect'))).toBeUndefined();
    expect(codeOf(await revoked.call('mock__inspect'))).toBe(1005);
    expect(codeOf(await revokedAsleep.call('mock__inspect'))).toBe(1005);
    expect(codeOf(await haltedAsleep.call('mock__inspect'))).toBe(1006);
    const now = await Promise.all(clients.map((client) => client.sessionId()));
    expect(now.map((id, at) => id === ids[at])).toEqual([true, false, true, true, true]);
    await halt(false);
    expect(codeOf(await haltedAsleep.call('mock__inspect'))).toBeUndefined();
    await Promise.all(clients.map((client) => client.leave()));
  });
});

test('the launcher key follows the connect section of the config', async () => {
  const keep = (config) => keepLauncherKey(dataDir, { ...stack, configFile: writeConfig(config) });
  const statusFor = async ({ token }) =>
    (await http('GET', `${stack.gatewayUrl}/v1/seal/sessions`, { token })).status;
  const first = readLauncherFile(dataDir).key;
  expect(statSync(launcherFileIn(dataDir)).mode & 0o777).toBe(0o600);
  expect((await http('GET', `${stack.controlUrl}/api/workspace/keys`, first)).status).toBe(403);

  await expect(keep({ connect: { contexts: ['agnet'] } })).rejects.toThrow(
    /connect: .*no context named "agnet"/,
  );
  expect(await statusFor(first)).toBe(401);

  await keep({ connect: { contexts: ['agent'] } });
  const second = readLauncherFile(dataDir).key;
  expect(await statusFor(second)).toBe(200);

  await keep({});
  expect([await statusFor(second), readLauncherFile(dataDir)]).toEqual([401, undefined]);
});
