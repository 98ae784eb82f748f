import { hash } from 'node:crypto';
import { CallwardClient, signEnvelope } from '#client';
import { canonicalJson } from '#seal';
import {
  http,
  invoke,
  mockServer,
  openAgent,
  recordingServer,
  storedEvents,
  toolCall,
} from '../support/agent.ts';
import { runCli } from '../support/cli.ts';
import { startDns } from '../support/dns.ts';
import { eventually } from '../support/eventually.ts';
import { startStack } from '../support/stack.ts';
import { sql } from '../support/stores.ts';

const server = recordingServer();
const when = (path, value, op = 'eq') => ({ clauses: [{ path, op, value }] });
const rules = [
  { label: 'watch', verdict: 'flag', stage: 'mcp', args_match: when('$.watch', true) },
  { label: 'no drops', verdict: 'deny', stage: 'mcp', args_match: when('$.sql', '(?i)drop table', 'regex') },
  { label: 'that order', verdict: 'deny', stage: 'mcp', args_match: when('$.order', 1311768467463790321n) },
  { label: 'community', verdict: 'deny', stage: 'mcp', skill_name_glob: 'community.*' },
  {
    label: 'clean',
    verdict: 'sanitize',
    stage: 'mcp',
    tool_name_glob: 't.record',
    sanitize: { presets: ['email'] },
  },
  { label: 'internal', verdict: 'deny', stage: 'egress', egress: { deny: ['10.0.0.0/8'] } },
  { label: 'withhold', verdict: 'deny', stage: 'result', args_match: when('$', 'top secret', 'contains') },
  {
    label: 'mask',
    verdict: 'sanitize',
    stage: 'result',
    tool_name_glob: 't.echo',
    sanitize: { presets: ['ssn_us'] },
  },
];
const config = {
  connectors: { t: server.connector, mock: mockServer, dead: { command: '/no/such/program' } },
  skills: { 'community.geo': ['t.locate'] },
  contexts: [
    { name: 'agent', deny_list: ['t.slow'], capabilities: [{ tool_pattern: '*' }] },
    { name: 'small', policy: 'shadow', capabilities: [{ tool_pattern: 't.big', max_response_size: 1000 }] },
  ],
  policies: [
    { name: 'main', is_default: true, rules },
    { name: 'shadow', shadow_mode: true, default_verdict: 'deny' },
  ],
};
let stack, dns, agent;

beforeAll(async () => {
  dns = await startDns({ 'wiki.corp.example': '10.1.2.3', 'www.shop.example': '203.0.113.7' });
  stack = await startStack({ config, env: dns.env });
});
beforeEach(async () => {
  agent = await openAgent(stack, { context: 'agent' });
});
afterAll(() => Promise.all([stack?.stop(), dns.stop()]));

/** The events of the agent's calls, without the two of its session. */
const callEvents = async (count, { sessionId } = agent) =>
  (await storedEvents(stack, { session_id: sessionId }, count + 2)).slice(2);

test('an allowed call runs, and leaves a decision and an outcome that hold no argument', async () => {
  const payload = toolCall('t.echo', { note: 'private words' });
  const envelope = await signEnvelope(agent, payload);
  const { body } = await invoke(stack.gatewayUrl, envelope);
  expect(body).toMatchObject({
    protocol: 'seal/v1',
    status: 'success',
    payload: { jsonrpc: '2.0', id: payload.id },
  });
  expect(body.payload.result.structuredContent).toEqual({ note: 'private words' });

  const [decision, outcome] = await callEvents(2);
  expect(decision).toMatchObject({
    type: 'ToolCallAuthorized',
    door: 'signed',
    tool_name: 't.echo',
    verdict: 'audit',
    capability: '*',
    policy_version: 1,
    scp: 'agent',
    signature: JSON.parse(envelope).signature,
    payload_digest: hash('sha256', canonicalJson(payload)),
  });
  expect(outcome).toMatchObject({ type: 'ToolCallCompleted', call_id: decision.call_id, status: 'ok' });
  expect(await sql(stack, "SELECT id FROM events WHERE body LIKE '%private words%'")).toEqual([]);
  expect(stack.logs()).not.toContain('private words');
});

test('a refused call does not run, and its event names the rule and the flags before it', async () => {
  const before = server.ran().length;
  const answer = await agent.call('t.record', { watch: true, sql: 'DROP TABLE users' });
  expect([answer.status, answer.code, answer.body.error.name]).toEqual([403, 2100, 'FIREWALL_BLOCKED']);
  expect(server.ran()).toHaveLength(before);
  expect(await callEvents(1)).toMatchObject([
    {
      type: 'PolicyViolationBlocked',
      verdict: 'deny',
      code: 2100,
      stage: 'mcp',
      rule_label: 'no drops',
      flagged_by: [1],
      flag_labels: ['watch'],
    },
  ]);
});

test('the tool gets the cleaned arguments', async () => {
  await agent.call('t.record', { to: 'write to mira@example.org' });
  expect(server.ran().at(-1)).toEqual({ to: 'write to [redacted:email]' });
  expect((await callEvents(1))[0]).toMatchObject({ verdict: 'sanitize', rule_label: 'clean' });
});

test('a rule sees every digit of a 64-bit id, and so do the tool and the client', async () => {
  const client = new CallwardClient(agent);
  await expect(client.callTool('mock.inspect', { order: 1311768467463790321n })).rejects.toMatchObject({
    code: 2100,
  });
  const { line } = await client.callTool('mock.inspect', { order: 1311768467463790322n });
  expect(line).toContain('"order":1311768467463790322');
  const messages = [
    '{"jsonrpc":"2.0","id":$ID,"result":{"order":1311768467463790321,"fee":25.0,"futureField":true}}',
  ];
  expect(await client.callTool('mock.raw', { messages })).toEqual({
    order: 1311768467463790321n,
    fee: 25,
    futureField: true,
  });
});

test("a tool's JSON-RPC error comes back as it was", async () => {
  const messages = ['{"jsonrpc":"2.0","id":$ID,"error":{"code":-32602,"message":"Bad date"}}'];
  expect((await agent.call('mock.raw', { messages })).body.payload.error).toEqual({
    code: -32602,
    message: 'Bad date',
  });
  expect((await callEvents(2))[1].status).toBe('tool_error');
});

test('the config says which skill owns a tool', async () => {
  expect((await agent.call('t.locate', { city: 'Malmö' })).code).toBe(2100);
  expect((await callEvents(1))[0]).toMatchObject({ skill: 'community.geo', rule_label: 'community' });
});

test('a name is judged by its addresses, and is looked up only if all else lets the call through', async () => {
  expect((await agent.call('t.echo', { url: 'https://wiki.corp.example/' })).code).toBe(2100);
  expect((await agent.call('t.echo', { url: 'https://www.shop.example/' })).status).toBe(200);
  expect((await agent.call('t.echo', { url: 'https://leak.example/', sql: 'drop table x' })).code).toBe(2100);
  expect(dns.asked).not.toContain('leak.example');
});

test('a result is masked in every copy, or withheld', async () => {
  const masked = await agent.call('t.echo', { ssn: '219-09-9999' });
  expect(masked.text).not.toContain('219-09-9999');
  expect(masked.result.structuredContent).toEqual({ ssn: '[redacted:ssn_us]' });
  expect((await agent.call('t.echo', { note: 'top secret' })).code).toBe(2106);
  const outcomes = (await callEvents(4)).filter(({ type }) => type === 'ToolCallCompleted');
  expect(outcomes).toMatchObject([
    { status: 'ok', stage: 'result', verdict: 'sanitize', rule_label: 'mask' },
    { status: 'withheld', code: 2106, rule_label: 'withhold' },
  ]);
});

test("a context's own policy and size limit apply, and shadow mode only notes", async () => {
  const small = await openAgent(stack, { context: 'small' });
  expect((await small.call('t.big', { bytes: 10 })).status).toBe(200);
  expect((await small.call('t.big', { bytes: 2000 })).body.error).toMatchObject({
    code: 2106,
    message: expect.stringContaining('The tool ran'),
  });
  expect((await small.call('t.echo')).code).toBe(2006);
  expect((await callEvents(1, small))[0]).toMatchObject({
    verdict: 'audit',
    reason: expect.stringMatching(/^\[shadow] would deny/),
  });
});

test('a session lists and calls only what it was opened for and its context allows', async () => {
  const narrow = await openAgent(stack, { context: 'agent', allowedToolPatterns: ['t.echo', 't.slow'] });
  expect(await new CallwardClient(narrow).listTools()).toMatchObject([{ name: 't.echo', inputSchema: {} }]);
  expect((await narrow.call('t.record')).code).toBe(2000);
  const none = await openAgent(stack, { context: 'agent', allowedToolPatterns: [] });
  expect((await none.call('t.echo')).code).toBe(2000);
});

test('an unknown tool and a dead connector are refused, and recorded', async () => {
  expect(await agent.call('t.missing')).toMatchObject({ status: 404, code: 2108 });
  expect(await agent.call('dead.any')).toMatchObject({ status: 503, code: 5000 });
  expect((await callEvents(2)).map(({ code, type, verdict }) => [code, type, verdict])).toEqual([
    [2108, 'PolicyViolationBlocked', 'deny'],
    [5000, 'ToolCallUnavailable', undefined],
  ]);
});

test('arguments and results larger than a NATS message pass, and are recorded by digest', async () => {
  expect((await agent.call('t.record', { text: 'x'.repeat(1_500_000) })).status).toBe(200);
  expect((await agent.call('t.big', { bytes: 1_500_000 })).result.content[0].text).toHaveLength(1_500_000);
  const events = await callEvents(4);
  expect(events[0].payload_digest).toHaveLength(64);
  expect(events.at(-1).result_bytes).toBeGreaterThan(1_500_000);
});

test('an odd tool name is stored whole, and printed as text', async () => {
  const name = 't.\0\u001b[2J\n\ud83d\t\\N';
  await agent.call(name);
  expect((await callEvents(1))[0].tool_name).toBe(name);

  const args = ['events', '--data-dir', stack.dataDir, '--session', agent.sessionId, '--verdict', 'deny'];
  const { stdout } = await runCli(args);
  expect(stdout.trimEnd()).toMatch(
    /^\S+ {2}PolicyViolationBlocked .*t\.\\u0000\\u001b\[2J\\u000a.* 2108 .*$/,
  );
  expect(JSON.parse((await runCli([...args, '--json'])).stdout).tool_name).toBe(name);
});

describe('the events API', () => {
  const get = (query, token = stack.adminToken) =>
    http('GET', `${stack.controlUrl}/api/workspace/firewall/events?${query}`, { token });

  test('pages from the newest to the oldest, and filters', async () => {
    await Promise.all(Array.from({ length: 10 }, () => agent.call('t.echo')));
    const all = (await storedEvents(stack, { session_id: agent.sessionId }, 22)).toReversed();
    const paged = [];
    for (let cursor = ''; cursor !== null;) {
      const { body } = await get(`session_id=${agent.sessionId}&limit=5${cursor && `&cursor=${cursor}`}`);
      paged.push(...body.items);
      cursor = body.next_cursor;
    }
    expect(paged).toEqual(all);
    const times = all.map(({ time }) => Date.parse(time));
    expect(times).toEqual(times.toSorted((a, b) => b - a));
    expect((await get(`call_id=${all[0].call_id}`)).body.items).toHaveLength(2);
    const early = await get(`session_id=${agent.sessionId}&until=${all.at(-2).time}`);
    expect(early.body.items.map(({ type }) => type)).toEqual(['TokenIssued', 'SessionCreated']);
  });

  test.each([
    'limit=1001',
    'since=yesterday',
    'type=Nothing',
    'sub=%00',
    'cursor=x',
    'sesion_id=a',
    'call_id=1',
  ])('refuses %s', async (query) => {
    expect(await get(query)).toMatchObject({
      status: 400,
      body: { errors: [{ message: expect.any(String) }] },
    });
  });

  test("is closed to an agent's token and to none", async () => {
    expect([(await get('', agent.securityToken)).status, (await get('', null)).status]).toEqual([401, 401]);
  });
});

test('a changed file takes effect on SIGHUP, a bad one does not, and a context can be taken away', async () => {
  const small = await openAgent(stack, { context: 'small' });
  stack.reload('contexts: [');
  await stack.up.printed(/callward\.yaml:1/);
  expect((await agent.call('t.echo')).status).toBe(200);

  const since = new Date().toISOString();
  stack.reload({
    ...config,
    contexts: [config.contexts[0]],
    policies: [{ name: 'closed', is_default: true, default_verdict: 'deny' }],
  });
  await eventually(async () => expect((await agent.call('t.echo')).code).toBe(2100));
  await eventually(async () => expect((await small.call('t.big', { bytes: 1 })).code).toBe(2006));
  const changes = await storedEvents(stack, { type: 'ConfigChanged', since }, 4);
  expect(changes.map(({ action, object }) => `${action} ${object}`)).toEqual([
    'created policy',
    'deleted context',
    'deleted policy',
    'deleted policy',
  ]);
});
