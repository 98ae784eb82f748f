import { http, openAgent, recordingServer, storedEvents } from '../../support/agent.ts';
import { eventually } from '../../support/eventually.ts';
import { newWorkspace, ok, operatorApi } from '../../support/operator.ts';
import { startStack } from '../../support/stack.ts';

const config = {
  connectors: { t: { ...recordingServer().connector, workspace: 'live' } },
  contexts: [{ name: 'filed', policy: 'filed' }],
  policies: [{ name: 'filed', is_default: true, rules: [{ verdict: 'deny' }] }],
  limits: { rules_per_policy: 60, regex_bytes: 5000 },
};
let stack, workspace, api;

beforeAll(async () => {
  stack = await startStack({ config });
});
beforeEach(async () => {
  workspace = await newWorkspace(stack);
  ({ api } = workspace);
});
afterAll(() => stack?.stop());

const newPolicy = (fields = {}) => ok(api('POST', '/firewall/policies', { name: 'p', ...fields }));
const read = ({ id }) => ok(api('GET', `/firewall/policies/${id}`));
const addRule = ({ id }, rule) => api('POST', '/firewall/rules', { policy_id: id, verdict: 'deny', ...rule });
const tryCall = ({ id }, call) => ok(api('POST', '/firewall/test', { policy_id: id, ...call }));
const when = (path, op, value) => ({ args_match: { clauses: [{ path, op, value }] } });

test('what is written through the API judges the next call of a running session', async () => {
  const live = await newWorkspace(stack, 'live');
  ({ api } = live);
  await ok(api('POST', '/security-contexts', { name: 'agent', capabilities: [{ tool_pattern: 't.*' }] }));
  const agent = await openAgent(live, { context: 'agent' });
  const code = async (args = {}) => (await agent.call('t.echo', args)).code;

  const tight = await ok(api('POST', '/firewall/autonomy', { level: 'tight' }));
  expect(await code()).toBe(2100);
  await ok(addRule(tight, { tool_name_glob: 't.echo', verdict: 'allow' }));
  expect([await code(), await code({ command: 'rm -rf /' })]).toEqual([undefined, 2100]);
  await ok(api('POST', '/firewall/autonomy', { level: 'permissive' }));
  expect(await code({ command: 'rm -rf /' })).toBeUndefined();

  const closed = await newPolicy({ default_verdict: 'deny' });
  const context = await ok(api('GET', '/security-contexts/agent'));
  await ok(api('PUT', '/security-contexts', { ...context, policy: 'p' }));
  expect(await code()).toBe(2100);
  expect((await api('DELETE', `/firewall/policies/${closed.id}`)).status).toBe(409);
  await ok(api('PUT', '/firewall/policies', { id: closed.id, name: 'renamed' }));
  expect((await ok(api('GET', '/security-contexts'))).items).toEqual([{ ...context, policy: 'renamed' }]);
  await ok(api('DELETE', '/security-contexts/agent'));
  expect(await code()).toBe(2006);
  expect((await api('DELETE', `/firewall/policies/${closed.id}`)).status).toBe(204);
});

test('each change leaves a ConfigChanged that names fields and holds no value', async () => {
  const policy = await newPolicy();
  const rule = await ok(addRule(policy, when('$.a', 'eq', 'hush-hush')));
  await ok(api('PUT', '/firewall/rules', { ...rule, verdict: 'audit' }));
  await ok(api('DELETE', `/firewall/rules/${rule.id}`));
  await ok(api('PUT', '/firewall/policies', { id: policy.id, shadow_mode: true }));
  await ok(api('DELETE', `/firewall/policies/${policy.id}`));
  await ok(api('POST', '/security-contexts', { name: 'c', description: 'hush-hush' }));

  const events = await storedEvents(workspace, { type: 'ConfigChanged' }, 9);
  expect(events.slice(2)).toMatchObject([
    { action: 'created', object: 'policy', object_id: String(policy.id), actor: 'admin' },
    { action: 'created', object: 'rule', object_id: String(rule.id) },
    { action: 'updated', object: 'rule', fields: ['verdict'] },
    { action: 'deleted', object: 'rule' },
    { action: 'updated', object: 'policy', fields: ['shadow_mode'] },
    { action: 'deleted', object: 'policy' },
    { action: 'created', object: 'context', object_id: 'c' },
  ]);
  expect(JSON.stringify(events)).not.toContain('hush');
});

describe('PUT of a policy', () => {
  test('keeps what it does not name, and takes back what GET gave', async () => {
    const policy = await newPolicy({
      default_verdict: 'deny',
      rules: [
        { priority: 2, verdict: 'deny' },
        { priority: 1, verdict: 'flag' },
      ],
    });
    expect(policy.rules.map(({ priority }) => priority)).toEqual([1, 2]);
    expect(await ok(api('PUT', '/firewall/policies', policy))).toEqual(policy);
    expect(await ok(api('PUT', '/firewall/policies', { id: policy.id, shadow_mode: true }))).toEqual({
      ...policy,
      shadow_mode: true,
      version: 2,
    });
    const { rules } = await ok(
      api('PUT', '/firewall/policies', {
        id: policy.id,
        rules: [policy.rules[1], { priority: 3, verdict: 'allow' }],
      }),
    );
    expect(rules).toMatchObject([policy.rules[1], { verdict: 'allow' }]);
  });

  test('keeps hints and approvers until they are changed, and null removes the approvers', async () => {
    const rule = { verdict: 'pending_approval', hint: 'Ask Finance.', approvers: 'requester' };
    const { id, ...created } = await newPolicy({ approvers: 'requester', rules: [rule] });
    const put = (fields) => ok(api('PUT', '/firewall/policies', { id, ...fields }));
    expect(created).toMatchObject({ approvers: 'requester', rules: [rule] });
    expect(await put({ shadow_mode: true })).toMatchObject({ approvers: 'requester', version: 2 });
    const cleared = await put({ approvers: null });
    expect(cleared).toMatchObject({ version: 3, rules: [rule] });
    expect(cleared).not.toHaveProperty('approvers');
  });

  test('keeps the id of each unchanged rule, and runs equal priorities in the order listed', async () => {
    const [deny, flag] = [{ verdict: 'deny' }, { verdict: 'flag', label: 'seen' }];
    const policy = await newPolicy({ rules: [flag, flag, deny] });
    const [first, second, third] = policy.rules.map(({ id }) => id);
    const put = async (rules) =>
      (await ok(api('PUT', '/firewall/policies', { id: policy.id, rules }))).rules.map(({ id }) => id);

    const ids = await put([flag, { verdict: 'allow' }, flag, deny]);
    const added = ids[1];
    expect(ids).toEqual([first, added, second, third]);
    expect(added).toBeGreaterThan(third);
    const last = await ok(addRule(policy));
    expect((await read(policy)).rules.map(({ id }) => id)).toEqual([...ids, last.id]);
    expect(await tryCall(policy, { tool_name: 'a.b' })).toMatchObject({ rule: { id: added } });

    const [moved, kept, edited] = await put([{ ...flag, priority: -1 }, flag, { verdict: 'audit' }]);
    expect([moved, kept]).toEqual([second, first]);
    expect(edited).toBeGreaterThan(last.id);
  });

  test('from a stale copy is refused, and loses no rule', async () => {
    const stale = await newPolicy();
    await ok(addRule(stale));
    expect((await api('PUT', '/firewall/policies', { ...stale, shadow_mode: true })).status).toBe(409);
    expect((await read(stale)).rules).toHaveLength(1);
  });

  test('moves the default, and cannot take the name of another', async () => {
    await newPolicy({ name: 'first', is_default: true });
    const { id } = await newPolicy();
    await ok(api('PUT', '/firewall/policies', { id, is_default: true }));
    const page = await ok(api('GET', '/firewall/policies?limit=1'));
    const rest = await ok(api('GET', `/firewall/policies?cursor=${page.next_cursor}`));
    expect([...page.items, ...rest.items]).toMatchObject([{ is_default: false }, { id, is_default: true }]);
    expect((await api('PUT', '/firewall/policies', { id, name: 'first' })).status).toBe(409);
  });
});

test('racing writes to one policy all land, up to its limit of rules and no further', async () => {
  const policy = await newPolicy();
  const adding = Array.from({ length: 70 }, (_, n) => addRule(policy, { label: `rule ${n}` }));
  const editing = [true, false].map((shadow_mode) =>
    ok(api('PUT', '/firewall/policies', { id: policy.id, shadow_mode })),
  );
  const answers = await Promise.all(adding);
  await Promise.all(editing);
  const added = answers.filter(({ status }) => status === 201).map(({ body }) => body);
  expect([added.length, answers.filter(({ status }) => status === 400).length]).toEqual([60, 10]);
  expect((await read(policy)).rules).toEqual(added.toSorted((a, b) => a.id - b.id));
});

test('a bad rule is refused with every fault and its path, under the limits of the config file', async () => {
  const policy = await newPolicy();
  const { headers, body } = await addRule(policy, {
    tool_name_glob: 'a.*.b',
    verdict: 'sanitize',
    ...when('$.a', 'regex', '(?=x)'),
  });
  expect(headers.get('content-type')).toContain('application/problem+json');
  expect(body.errors.map(({ path }) => path)).toEqual([
    'tool_name_glob',
    'args_match.clauses[0].value',
    'sanitize',
  ]);
  const withRegex = async (bytes) => (await addRule(policy, when('$.a', 'regex', 'a'.repeat(bytes)))).status;
  expect([await withRegex(5000), await withRegex(5001)]).toEqual([201, 400]);
  for (const text of ['{"name":', '', '[]', '['.repeat(100)])
    expect((await api('POST', '/firewall/policies', text)).status).toBe(400);
});

test('a 64-bit number keeps its digits in a rule, a dry run and their replies', async () => {
  const { id } = await newPolicy();
  const clause = '{"path":"$.order","op":"eq","value":1311768467463790321}';
  await ok(
    api(
      'POST',
      '/firewall/rules',
      `{"policy_id":${id},"verdict":"deny","args_match":{"clauses":[${clause}]}}`,
    ),
  );
  expect((await api('GET', `/firewall/policies/${id}`)).text).toContain(clause);
  const run = (order) =>
    api('POST', '/firewall/test', `{"policy_id":${id},"tool_name":"a.b","args":{"order":${order}}}`);
  expect((await run('1311768467463790321')).body.verdict).toBe('deny');
  expect((await run('1311768467463790322')).text).toMatch(/"verdict":"audit".*1311768467463790322/);
});

test('a dry run judges a policy that is not saved, and gives the cleaned arguments whole', async () => {
  const policy = { rules: [{ label: 'mail', verdict: 'sanitize', sanitize: { presets: ['email'] } }] };
  const args = { constructor: 'mira@example.org', prototype: 1 };
  expect(await ok(api('POST', '/firewall/test', { policy, stage: 'mcp', tool_name: 'a.b', args }))).toEqual({
    verdict: 'sanitize',
    rule: { id: 1, label: 'mail' },
    reason: 'rule 1 matched',
    flags: [],
    args: { constructor: '[redacted:email]', prototype: 1 },
  });
  expect((await api('POST', '/firewall/test', { tool_name: 'a.b' })).status).toBe(400);
  expect((await ok(api('GET', '/firewall/policies'))).items).toEqual([]);
});

test("a preset goes in ahead of the policy's own rules, and a second copy keeps edits", async () => {
  const policy = await newPolicy({ rules: [{ priority: -500, stage: 'egress', verdict: 'allow' }] });
  const copy = () =>
    ok(api('POST', `/firewall/policies/${policy.id}/presets`, { name: 'block_ssrf_egress' }));
  const call = { stage: 'egress', tool_name: 'http.get', destination: '10.0.0.1' };
  const { rules } = await copy();
  const { verdict, rule } = await tryCall(policy, call);
  expect([verdict, rules.at(-1)]).toEqual(['deny', policy.rules[0]]);

  await ok(api('PUT', '/firewall/rules', { ...rules.find(({ id }) => id === rule.id), verdict: 'audit' }));
  expect((await copy()).rules).toHaveLength(rules.length);
  expect((await tryCall(policy, call)).verdict).toBe('audit');
  expect((await ok(api('GET', '/firewall/presets'))).items).toHaveLength(8);
});

test('what the config file owns is refused with 409 and the name of the file', async () => {
  api = operatorApi(stack);
  const filed = await read((await ok(api('GET', '/firewall/policies'))).items[0]);
  const own = await newPolicy();
  for (const request of [
    ['POST', '/firewall/policies', { name: 'filed' }],
    ['PUT', '/firewall/policies', { id: filed.id, is_default: false }],
    ['DELETE', `/firewall/policies/${filed.id}`],
    ['POST', `/firewall/policies/${filed.id}/presets`, { name: 'block_ssrf_egress' }],
    ['POST', '/firewall/rules', { policy_id: filed.id, verdict: 'allow' }],
    ['PUT', '/firewall/rules', filed.rules[0]],
    ['DELETE', `/firewall/rules/${filed.rules[0].id}`],
    ['POST', '/firewall/policies', { name: 'usurper', is_default: true }],
    ['PUT', '/firewall/policies', { id: own.id, is_default: true }],
    ['POST', '/firewall/autonomy', { level: 'permissive' }],
    ['PUT', '/security-contexts', { name: 'filed' }],
    ['DELETE', '/security-contexts/filed'],
  ]) {
    expect([request, (await api(...request)).body]).toMatchObject([
      request,
      { status: 409, detail: expect.stringContaining(stack.configFile) },
    ]);
  }
  expect(await read(filed)).toEqual(filed);

  const rules = [{ verdict: 'audit' }, ...config.policies[0].rules];
  stack.reload({ ...config, policies: [{ name: 'filed', is_default: true, rules }] });
  await eventually(async () => expect((await read(filed)).rules).toMatchObject([rules[0], filed.rules[0]]));

  stack.reload({ ...config, policies: [{ name: 'filed', is_default: true }] });
  await eventually(async () => expect((await read(filed)).rules).toEqual([]));
  expect(await read(own)).toEqual(own);
});

test('the OpenAPI document has the schemas that requests are checked with', async () => {
  const { paths } = await ok(http('GET', `${stack.controlUrl}/api/openapi.json`));
  const { requestBody, responses } = paths['/api/workspace/firewall/rules'].post;
  expect(requestBody.content['application/json'].schema.required).toEqual(['verdict', 'policy_id']);
  expect(responses[201].content['application/json'].schema.required).toContain('id');
  expect(paths['/api/workspace/firewall/events/stream'].get.parameters).toContainEqual(
    expect.objectContaining({ name: 'session_id', in: 'query' }),
  );
});
