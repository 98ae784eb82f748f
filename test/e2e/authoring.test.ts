import { parse } from 'yaml';
import { openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { runCli } from '../support/cli.ts';
import { writeConfig } from '../support/folders.ts';
import { newWorkspace, ok, operatorApi } from '../support/operator.ts';
import { startStack } from '../support/stack.ts';

const when = (value) => ({ args_match: { clauses: [{ path: '$', op: 'contains', value }] } });
const POLICY = {
  name: 'p',
  rules: [
    { label: 'no', verdict: 'deny', ...when('forbidden') },
    { label: 'ask', verdict: 'pending_approval', ...when('risky') },
    { label: 'cap', tool_name_glob: 'sdk.record', verdict: 'cap_cost', cap_cost_cents: 2 },
    {
      verdict: 'deny',
      sequence: { steps: [{ match: 'sdk.record' }, { match: 'sdk.echo' }], enforce: 'inline' },
    },
  ],
};
const CALLS = [
  ['sdk.echo', 'hello', undefined],
  ['sdk.echo', 'forbidden', 2100],
  ['sdk.echo', 'risky', 2101],
  ['sdk.big', 'not in the context', 2001],
  ['sdk.record', 'one', undefined],
  ['sdk.record', 'two', undefined],
  ['sdk.record', 'three', 2102],
  ['sdk.echo', 'the end of a chain', 2100],
];

const codes = [];
const refusals = [];
let stack, api, policy_id, agent;
const backtest = (rules, more?) =>
  ok(api('POST', '/firewall/backtest', { policy: { rules }, policy_id, ...more }));
const cli = (...args) => runCli(['policy', ...args, '--data-dir', stack.dataDir]);
const argsOf = (tool, text) =>
  ({ 'sdk.echo': { text }, 'sdk.big': { bytes: 1 } })[tool] ?? { path: `/w/${text}` };

beforeAll(async () => {
  const sdk = { ...recordingServer().connector, strict: false, tools: { record: { cost_cents: 1 } } };
  stack = await startStack({ config: { connectors: { sdk }, audit: { payloads: true } } });
  api = operatorApi(stack);
  ({ id: policy_id } = await ok(api('POST', '/firewall/policies', POLICY)));
  const capabilities = [{ tool_pattern: '*' }];
  await ok(
    api('POST', '/security-contexts', { name: 'c', policy: 'p', deny_list: ['sdk.big'], capabilities }),
  );
  await ok(api('POST', '/security-contexts', { name: 'other', capabilities }));

  await (await openAgent(stack, { context: 'other' })).call('sdk.echo', { text: 'elsewhere' });
  agent = await openAgent(stack, { context: 'c' });
  for (const [tool, text] of CALLS) {
    const { code, body } = await agent.call(tool, argsOf(tool, text));
    codes.push(code);
    if (code) refusals.push(body.error);
  }
  await storedEvents(stack, { type: 'PolicyViolationBlocked' }, 4);
});
afterAll(() => stack?.stop());

test("a check knows the connectors' tools", async () => {
  const rules = ['sdk.recrod', 'sdk.record', 'sdk.resources/read'].map((tool_name_glob) => ({
    tool_name_glob,
    verdict: 'deny',
  }));
  expect(await ok(api('POST', '/firewall/check', { policy: { rules } }))).toEqual({
    warnings: [{ rule_index: 0, message: '"sdk.recrod" matches no known tool.' }],
  });
});

test('a backtest of the policy in force changes no verdict', async () => {
  expect(codes).toEqual(CALLS.map(([, , code]) => code));
  expect(await backtest(POLICY.rules)).toEqual({ total: 8, unchanged: 8, unknown: 0, changed: [] });
});

test('a lower cap counts the calls of a session from before those that are replayed', async () => {
  const rules = POLICY.rules.map((rule) => (rule.label === 'cap' ? { ...rule, cap_cost_cents: 1 } : rule));
  const change = { tool_name: 'sdk.record', from: 'audit', to: 'deny', rule_label: 'cap', count: 1 };
  const { total, changed } = await backtest(rules, { limit: 3 });
  expect({ total, changed }).toMatchObject({ total: 3, changed: [change] });
  expect(await storedEvents(stack, { call_id: changed[0].example_call_id })).toContainEqual(
    expect.objectContaining({ tool_name: 'sdk.record' }),
  );
  expect((await backtest(rules, { since: '2999-01-01T00:00:00Z' })).total).toBe(0);
});

test('the command replays the calls of the policy with the same name, or all', async () => {
  const file = writeConfig({ name: 'p', default_verdict: 'deny' });
  const { code, stdout } = await cli('backtest', file);
  expect(stdout).toMatch(
    /^ +2 {2}sdk\.record {2}audit -> deny.*\n(.*\n){2}8 calls: 4 changed, 4 unchanged, 0 unknown\n$/,
  );
  expect(code).toBe(0);
  expect(JSON.parse((await cli('backtest', file, '--all', '--json')).stdout).total).toBe(9);
  expect(await cli('backtest', file, '--since', 'yesterday')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('since'),
  });
});

test('a learnt context can be saved, and names the tools and paths that were used', async () => {
  const { stdout } = await cli('learn', '--session', agent.sessionId);
  const [context] = parse(stdout).contexts;
  expect(context).toMatchObject({
    policy: 'p',
    capabilities: [
      { tool_pattern: 'sdk.echo' },
      { tool_pattern: 'sdk.record', path_allowlist: ['/w/one', '/w/two'] },
    ],
  });
  await ok(api('POST', '/security-contexts', context));
});

test('every refusal names its call, and its text is enough for a fix whose test passes', async () => {
  expect(refusals[0].message).toMatch(/ \(rule: "no", call_id: [\w-]{36}\)$/);
  const cases = [];
  for (const { code, message, details } of refusals) {
    const explanation = await ok(api('POST', '/firewall/explain', { call: `Error: ${message}` }));
    expect(explanation).toMatchObject({ code, call_id: details.call_id, needs_args: false });
    expect(explanation.decided_by.kind).toBe(code === 2001 ? 'constraint' : 'rule');
    cases.push(...parse(explanation.fix.test).cases);
  }
  expect(await runCli(['policy', 'test', writeConfig({ cases })])).toMatchObject({ code: 0, stderr: '' });
});

test("another workspace's calls and policies are out of reach", async () => {
  const other = await newWorkspace(stack);
  expect((await ok(other.api('POST', '/firewall/backtest', { policy: {} }))).total).toBe(0);
  expect((await other.api('POST', '/firewall/backtest', { policy: {}, policy_id })).status).toBe(404);
  expect((await other.api('POST', '/firewall/learn', { session_ids: [agent.sessionId] })).status).toBe(404);
});

test('a fix shows kept arguments only to an admin, and nothing to another workspace', async () => {
  const request = { call: refusals[0].details.call_id };
  const { token } = await ok(api('POST', '/keys', { name: 'dev', role: 'developer' }));
  const explanation = await ok(operatorApi(stack, token)('POST', '/firewall/explain', request));
  expect(explanation).toMatchObject({ needs_args: true, event: { argument: 'text' } });
  expect(explanation.fix).toBeUndefined();
  const other = await newWorkspace(stack, 'unrelated');
  expect((await other.api('POST', '/firewall/explain', request)).status).toBe(404);
});

test('`callward explain` takes a pasted refusal, with or without a call id', async () => {
  const explain = (...args) => runCli(['explain', ...args, '--data-dir', stack.dataDir]);
  const { stdout } = await explain(
    ...refusals[0].message.split(' '),
    '--args',
    '{"text": "forbidden fruit"}',
  );
  expect(stdout).toMatch(/^sdk.echo was refused: FIREWALL_BLOCKED[^]*policy "p"[^]*value: "forbidden fruit"/);
  expect((await explain('UNAVAILABLE: The gateway is busy.')).stdout).toContain('Nothing ran.');
  expect(await explain('hello')).toMatchObject({ code: 2, stderr: expect.stringContaining('no call_id') });
});

test('a policy that is no longer in force is replayed from the kept arguments, and that reading is recorded', async () => {
  await ok(api('PUT', '/firewall/policies', { id: policy_id, rules: [] }));
  expect(await backtest(POLICY.rules)).toEqual({ total: 8, unchanged: 8, unknown: 0, changed: [] });
  const { changed, unknown } = await backtest([{ verdict: 'deny', ...when('hello') }, ...POLICY.rules]);
  expect({ changed, unknown }).toMatchObject({
    unknown: 0,
    changed: [{ tool_name: 'sdk.echo', to: 'deny', count: 1 }],
  });
  expect(await storedEvents(stack, { type: 'PayloadRead' })).toContainEqual(
    expect.objectContaining({ object: 'backtest' }),
  );
});

test("events are found by age, glob, flag and the agent's name for a tool", async () => {
  const rules = [{ label: 'note "50%" (x)', verdict: 'flag', tool_name_glob: 'sdk.echo' }];
  await ok(api('POST', '/firewall/policies', { name: 'flags', rules }));
  const context = { name: 'flagged', policy: 'flags', capabilities: [{ tool_pattern: '*' }] };
  await ok(api('POST', '/security-contexts', context));
  await (await openAgent(stack, { context: 'flagged' })).call('sdk.echo', { text: 'a' });
  const [{ flagged_by, id }] = await storedEvents(stack, { verdict: 'flag' });
  const count = async (filters) =>
    (await ok(api('GET', `/firewall/events?${new URLSearchParams(filters)}`))).items.length;
  for (const flag of [rules[0].label, 'note*', '*', flagged_by[0]]) expect(await count({ flag })).toBe(1);
  for (const flag of ['note', '.*', `${flagged_by[0]}0`]) expect(await count({ flag })).toBe(0);
  const refused = { type: 'PolicyViolationBlocked', since: '10m' };
  for (const tool_name of ['sdk__big', 'mcp__sdk__big', 'mcp__callward__sdk__big', 'sdk.b*', '*big'])
    expect(await count({ ...refused, tool_name })).toBe(1);
  expect(await count({ ...refused, tool_name: 'sdk_b*' })).toBe(0);
  expect(await count({ ...refused, until: '10m' })).toBe(0);

  const feed = await fetch(
    `${stack.controlUrl}/api/workspace/firewall/events/stream?since=1h&flag=n*&tool_name=sdk__*`,
    {
      headers: { authorization: `Bearer ${stack.adminToken}` },
    },
  );
  for await (const chunk of feed.body) {
    expect(
      Buffer.from(chunk)
        .toString()
        .match(/(?<="id":")[^"]+/g),
    ).toEqual([id]);
    break;
  }
});
