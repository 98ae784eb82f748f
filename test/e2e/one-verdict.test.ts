import { runTestFile } from '../../apps/cli/src/policy/test.ts';
import { http, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { startDns } from '../support/dns.ts';
import { eventually } from '../support/eventually.ts';
import { writeConfig } from '../support/folders.ts';
import { mcpClient } from '../support/mcp-client.ts';
import { modelClients } from '../support/model-clients.ts';
import { ok, operatorApi } from '../support/operator.ts';
import { startProvider } from '../support/provider.ts';
import { startStack } from '../support/stack.ts';

const ADDRESSES = { 'inside.example': '10.1.2.3', 'open.example': '192.0.2.1' };
const when = (value) => ({ args_match: { clauses: [{ path: '$.text', op: 'contains', value }] } });
const chain = { steps: [{ match: 't.record' }, { match: '*', egress: true }], enforce: 'inline' };
const RULES = [
  { stage: 'egress', verdict: 'deny', egress: { deny: ['blocked.example', '10.0.0.0/8'] } },
  { verdict: 'deny', ...when('forbidden') },
  { verdict: 'pending_approval', ...when('risky') },
  { verdict: 'sanitize', sanitize: { presets: ['ssn_us'] }, ...when('SSN') },
  { verdict: 'allow', ...when('exempt') },
  { verdict: 'deny', skill_name_glob: 'admin', ...when('skilled') },
  { verdict: 'cap_cost', cap_cost_cents: 3 },
  { verdict: 'deny', sequence: chain },
  { verdict: 'deny', sequence: chain, stage: 'response' },
];
const toolSettings = { record: { cost_cents: 2 }, locate: { destinations: ['blocked.example'] } };
const OPEN = { url: 'https://open.example/' };

/**
 * Each case is one session: tool, arguments, and the verdict or error code. A fourth item is what the relay gives
 * where that differs by design: it leaves holds and prices to the moment when the tool runs.
 */
const CASES = {
  'no rule': [['t.echo', OPEN, 'audit']],
  'a deny': [['t.echo', { text: 'forbidden' }, 2100]],
  'a hold': [['t.echo', { text: 'risky' }, 2101, 'allow']],
  'a sanitizer': [['t.echo', { text: 'SSN 219-09-9999' }, 'sanitize']],
  'a denied host': [['t.echo', { url: 'https://blocked.example/' }, 2100]],
  'a denied host in an allowed call': [['t.echo', { text: 'exempt', url: 'https://blocked.example/' }, 2100]],
  'a name in a denied network': [['t.echo', { url: 'https://inside.example/' }, 2100]],
  "a tool's fixed destination": [['t.locate', { city: 'Oslo' }, 2100]],
  "a tool's skill": [['t.echo', { text: 'skilled' }, 2100]],
  "the context's deny list": [['t.big', { bytes: 1 }, 2001]],
  "the context's paths": [['t.slow', { ms: 0, path: '/etc/passwd' }, 2002]],
  "the context's SQL": [['t.query', { sql: 'SELECT * FROM secrets' }, 2110]],
  'a cap': [
    ['t.record', {}, 'audit'],
    ['t.record', {}, 2102, 'audit'],
  ],
  'a chain with an exempt call in it': [
    ['t.record', {}, 'audit'],
    ['t.echo', { text: 'exempt', ...OPEN }, 'allow'],
    ['t.echo', OPEN, 2100],
  ],
};

let stack, api, dns, provider, config;
beforeAll(async () => {
  [dns, provider] = await Promise.all([startDns(ADDRESSES), startProvider()]);
  const context = {
    policy: 'p',
    deny_list: ['t.big'],
    capabilities: [
      { tool_pattern: 't.slow', path_allowlist: ['/data'] },
      { tool_pattern: 't.query', sql: { tables: ['orders'] } },
      { tool_pattern: '*' },
    ],
  };
  config = {
    connectors: { t: { ...recordingServer().connector, tools: toolSettings } },
    local_tools: Object.fromEntries(Object.entries(toolSettings).map(([name, each]) => [`t.${name}`, each])),
    skills: { admin: { tools: ['t.echo'] } },
    providers: {
      openai: { api: 'openai', url: `${provider.url}/v1`, prices: { m: { input: 0, output: 0 } } },
    },
    contexts: [{ name: 'c', ...context }],
    policies: [{ name: 'p', rules: RULES }],
    audit: { payloads: true },
  };
  stack = await startStack({ config, env: dns.env });
  api = operatorApi(stack);
});
afterAll(() => Promise.all([stack?.stop(), provider?.stop(), dns?.stop()]));

const withBearer = (open) => async () => {
  const { token, sessionId } = await openBearer(stack, 'c');
  return { sessionId, call: await open(token) };
};
const ENDPOINTS = {
  signed: () => openAgent(stack, { context: 'c' }),
  mcp: withBearer(async (token) => (await mcpClient([`${stack.gatewayUrl}/mcp`], token)).call),
  hook: withBearer(
    (token) => (tool_name, args) =>
      http('POST', `${stack.gatewayUrl}/v1/evaluate`, { token, body: { tool_name, args } }),
  ),
  relay: withBearer((apiKey) => (tool, args) => {
    provider.will([{ name: tool.replace('.', '__'), args }]);
    return modelClients.chat({ apiKey, baseURL: `${stack.gatewayUrl}/llm/openai` })([]);
  }),
};

test.each(Object.keys(ENDPOINTS))('the %s endpoint', async (endpoint) => {
  const sessions = [];
  for (const [name, calls] of Object.entries(CASES)) {
    const { sessionId, call } = await ENDPOINTS[endpoint]();
    for (const [tool, args] of calls) await call(tool, args);
    sessions.push([
      name,
      sessionId,
      calls.map(([, , is, inRelay = is]) => (endpoint === 'relay' ? inRelay : is)),
    ]);
  }
  for (const [name, session_id, expected] of sessions) {
    await eventually(async () => {
      const decisions = (await storedEvents(stack, { session_id })).filter(
        ({ type, tool_name, verdict }) => tool_name && verdict && type !== 'ToolCallCompleted',
      );
      expect([name, decisions.map(({ code, verdict }) => code ?? verdict)]).toEqual([name, expected]);
    });
  }
});

test.each(Object.entries(CASES))('the Test API: %s', async (_, [[tool_name, args, is, inRelay = is]]) => {
  const ask = async (stage) => {
    const { code, verdict } = await ok(
      api('POST', '/firewall/test', { context: 'c', stage, tool_name, args }),
    );
    return verdict === 'pending_approval' ? 2101 : (code ?? verdict);
  };
  expect([await ask('mcp'), await ask('response')]).toEqual([is, inRelay]);
});

test('the Test API takes another policy for a context, and names a context that is missing', async () => {
  const request = { policy: { default_verdict: 'deny' }, tool_name: 't.echo' };
  expect(await ok(api('POST', '/firewall/test', { ...request, context: 'c' }))).toMatchObject({ code: 2100 });
  const missing = await api('POST', '/firewall/test', { ...request, context: 'typo' });
  expect([missing.status, missing.text]).toEqual([404, expect.stringContaining('typo')]);
});

test("the Test API reads another server's tool name as the hook does", async () => {
  const policy = { rules: [{ tool_name_glob: 'crm.*', verdict: 'deny' }] };
  const reply = await ok(api('POST', '/firewall/test', { policy, tool_name: 'mcp__crm__find' }));
  expect(reply).toMatchObject({ verdict: 'deny', code: 2100 });
});

test('policy test', () => {
  const addresses = Object.fromEntries(Object.entries(ADDRESSES).map(([name, address]) => [name, [address]]));
  const cases = Object.entries(CASES).map(([name, calls]) => ({
    name,
    chain: calls.map(([tool, args, is]) => ({ tool, args, addresses, is })),
  }));
  const results = runTestFile(writeConfig({ cases }), writeConfig(config));
  expect(results.map(({ failure }) => failure)).toEqual(
    Object.values(CASES)
      .flat()
      .map(() => undefined),
  );
});

test('a backtest', async () => {
  // A rule that never matches makes the policy a different one, so each call is evaluated and not read off the record.
  const rules = [...RULES, { stage: 'mcp', verdict: 'deny', ...when('never sent') }];
  const { changed, unchanged } = await ok(api('POST', '/firewall/backtest', { policy: { rules } }));
  expect(changed).toEqual([]);
  expect(unchanged).toBeGreaterThanOrEqual(3 * Object.values(CASES).flat().length);
});
