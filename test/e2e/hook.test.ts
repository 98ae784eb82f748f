import { CallwardClient, signEnvelope } from '#client';
import { http, invoke, openAgent, recordingServer, storedEvents, toolCall } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { eventually } from '../support/eventually.ts';
import { startStack } from '../support/stack.ts';

const server = recordingServer();
const config = {
  connectors: { t: server.connector },
  mcp: { server_names: ['callward', 'Gate'] },
  limits: { request_bytes: 100_000 },
  local_tools: {
    search: { cost_cents: 4 },
    'metadata.*': { destinations: ['blocked.example'] },
    profile: { present: { fields: ['name'] } },
    book: {
      input_schema: {
        type: 'object',
        properties: {
          seats: { type: 'integer', maximum: 9 },
          code: { type: 'string', pattern: '^(a+)+$' },
          guests: { type: 'array', uniqueItems: true },
          class: { default: 'first' },
        },
        required: ['seats'],
        additionalProperties: false,
      },
    },
    free: { workspace: 'other', destinations: ['blocked.example'] },
  },
  contexts: [
    {
      name: 'agent',
      deny_list: ['drop_table', 'crm.*', 't.secret', 'mcp__erp__*'],
      capabilities: [{ tool_pattern: '*' }],
    },
  ],
  policies: [
    {
      name: 'baseline',
      is_default: true,
      rules: [
        { tool_name_glob: 'mcp__git__push', verdict: 'deny' },
        { stage: 'egress', verdict: 'deny', egress: { deny: ['blocked.example'] } },
        {
          stage: 'mcp',
          tool_name_glob: 'send_email',
          verdict: 'sanitize',
          sanitize: { presets: ['ssn_us'] },
        },
        {
          stage: 'result',
          tool_name_glob: 'look_up',
          verdict: 'sanitize',
          sanitize: { presets: ['ssn_us'] },
        },
        { stage: 'result', tool_name_glob: 'dump', verdict: 'deny' },
        { tool_name_glob: 'deploy', verdict: 'pending_approval', approvers: 'requester' },
        { stage: 'mcp', tool_name_glob: 'wire_money', verdict: 'pending_approval' },
        { stage: 'mcp', tool_name_glob: 'search', verdict: 'cap_cost', cap_cost_cents: 10 },
        {
          tool_name_glob: 'book',
          verdict: 'deny',
          args_match: { clauses: [{ path: '$.class', op: 'eq', value: 'first' }] },
        },
      ],
    },
  ],
};

let stack, bearer, agent;
beforeAll(async () => {
  stack = await startStack({ config });
  bearer = await openBearer(stack, 'agent');
  agent = await openAgent(stack, { context: 'agent' });
});
afterAll(() => stack?.stop());

const post = (body, token) => http('POST', `${stack.gatewayUrl}/v1/evaluate`, { body, token });
const ask = async (body, { token } = bearer) => (await post(body, token)).body;
const signQuestion = (params) =>
  signEnvelope(agent, { jsonrpc: '2.0', id: crypto.randomUUID(), method: 'tools/evaluate', params });

describe('with a bearer session', () => {
  test('any tool gets a verdict, and each verdict is stored', async () => {
    const own = await openBearer(stack, 'agent');
    expect(await ask({ tool_name: 'send_email', args: { body: 'SSN 219-09-9999' } }, own)).toEqual({
      allowed: true,
      verdict: 'sanitize',
      reason: expect.any(String),
      args: { body: 'SSN [redacted:ssn_us]' },
      call_id: expect.any(String),
      checks_result: false,
    });
    const refused = await post({ tool_name: 'drop_table' }, own.token);
    expect(refused).toMatchObject({
      status: 200,
      body: { allowed: false, verdict: 'deny', code: 2001, args: null },
    });

    const events = await storedEvents(stack, { session_id: own.sessionId }, 3);
    expect(events.slice(1)).toMatchObject([
      { type: 'ToolCallAuthorized', door: 'hook', payload_digest: expect.stringMatching(/^[\da-f]{64}$/) },
      { type: 'PolicyViolationBlocked', door: 'hook', tool_name: 'drop_table' },
    ]);
    expect(JSON.stringify(events)).not.toContain('219-09');
  });

  test.each([
    ['mcp__crm__find', 'crm.find', 2001],
    ['crm__find', 'crm.find', 2001],
    ['crm__find_0123456789', 'crm.find_0123456789', 2001],
    ['mcp__crm__t__echo', 'crm.t__echo', 2001],
    ['mcp__callward__t__secret', 't.secret', 2001],
    ['mcp__Gate__t__secret', 't.secret', 2001],
    ['callward__t__secret', 't.secret', 2001],
    ['mcp__other__t__secret', 'other.t__secret', undefined],
    ['mcp__erp__find', 'erp.find', 2001],
    ['mcp__git__push', 'git.push', 2100],
    ['t.a__b', 't.a__b', undefined],
    ['Bash', 'Bash', undefined],
  ])('rules see %s as %s', async (tool_name, dotted, code) => {
    const own = await openBearer(stack, 'agent');
    expect((await ask({ tool_name }, own)).code).toBe(code);
    expect((await storedEvents(stack, { session_id: own.sessionId }, 2))[1].tool_name).toBe(dotted);
  });

  test('every digit comes back', async () => {
    const args = '{"id":1311768467463790321,"fee":2e-05}';
    expect((await post(`{"tool_name":"pay","args":${args},"cost_cents":1.0}`, bearer.token)).text).toContain(
      args,
    );
  });

  test.each([
    [{ tool_name: 'fetch', args: { url: 'https://blocked.example/a' } }, 2100],
    [{ tool_name: 'fetch', destination: 'blocked.example' }, 2100],
    [{ tool_name: 'metadata.read', destination: 'fine.example' }, 2100],
    [{ tool_name: 'fetch', destination: 'fine.example' }, undefined],
    [{ tool_name: 'free' }, undefined],
    [{ tool_name: 'book', args: { seats: 2, class: 'second', guests: [{ a: 1 }, { a: 2 }] } }, undefined],
    [{ tool_name: 'book', args: { seats: 2 } }, 2100],
    [{ tool_name: 'book', args: { seats: 10, class: 'second' } }, 2104],
    [{ tool_name: 'book', args: { seats: 2, class: 'second', guests: [{ a: 1 }, { a: 1 }] } }, 2104],
    [{ tool_name: 'book', args: { seats: 2, class: 'second', code: `${'a'.repeat(50_000)}!` } }, 2104],
  ])('destinations and schemas decide, case %#', async (question, code) => {
    const answer = await ask(question);
    expect([answer.allowed, answer.code]).toEqual([code === undefined, code]);
  });

  test('a field that breaks the schema is named', async () => {
    const { details } = await ask({ tool_name: 'book', args: { class: 'second' } });
    expect(details.errors).toMatchObject([{ path: '/seats' }]);
  });

  test('the price and the reported cost count towards a cap', async () => {
    const own = await openBearer(stack, 'agent');
    expect((await ask({ tool_name: 'search', cost_cents: 2.5 }, own)).allowed).toBe(true);
    expect((await ask({ tool_name: 'search' }, own)).code).toBe(2102);
  });

  test.each([
    [{ tool_name: 'a', arguments: { x: 1 } }, 400, /may have args/],
    [{ tool_name: 'a', cost_cents: -1 }, 400, /cost_cents/],
    [{ tool_name: 'a', destination: '/tmp' }, 400, /destination/],
    [{ tool_name: 'a', args: [] }, 400, /args: must be an object/],
    [[], 400, /must be an object/],
    ['{', 400, /JSON/],
    [{ tool_name: 'a', args: { text: 'x'.repeat(100_000) } }, 413, /over 100000 bytes/],
  ])('a bad request gets no verdict, case %#', async (body, status, message) => {
    const error = { code: 1000, message: expect.stringMatching(message) };
    expect(await post(body, bearer.token)).toMatchObject({ status, body: { error } });
  });

  test('an agent cannot approve its own call by saying that it will ask', async () => {
    expect(await ask({ tool_name: 'deploy', can_ask: true })).toMatchObject({ allowed: false, code: 2101 });
  });

  test('no other token will do', async () => {
    for (const token of [undefined, agent.securityToken, stack.adminToken]) {
      expect((await post({ tool_name: 'a' }, token)).status).toBe(401);
    }
  });
});

describe('a result', () => {
  const report = async (body, { token } = bearer) =>
    (await http('POST', `${stack.gatewayUrl}/v1/evaluate/result`, { body, token })).body;
  const block = (text) => ({ content: [{ type: 'text', text }] });

  test.each([
    ['look_up', 'SSN 219-09-9999', 'SSN [redacted:ssn_us]'],
    ['look_up', { rows: [['219-09-9999', 1]] }, { rows: [['[redacted:ssn_us]', 1]] }],
    ['look_up', ['219-09-9999'], ['[redacted:ssn_us]']],
    ['look_up', block('219-09-9999'), block('[redacted:ssn_us]')],
    ['look_up', { fine: true }, undefined],
    ['look_up', null, undefined],
    ['profile', { name: 'Ada', pay: 1 }, { name: 'Ada' }],
    ['profile', '{"name":"Ada","pay":1}', '{"name":"Ada"}'],
  ])('of %s comes back in its own form if it was changed, case %#', async (tool_name, result, shown) => {
    const answer = await report({ tool_name, result });
    expect([answer.allowed, answer.result]).toEqual([true, shown]);
  });

  test('that is withheld leaves an outcome under the id of its call', async () => {
    const own = await openBearer(stack, 'agent');
    const { call_id, checks_result } = await ask({ tool_name: 'dump' }, own);
    expect(checks_result).toBe(true);
    const answer = await report({ tool_name: 'dump', call_id, result: 'rows', duration_ms: 7000 }, own);
    expect(answer).toMatchObject({ allowed: false, verdict: 'deny' });
    expect(answer).not.toHaveProperty('result');
    const outcome = (await storedEvents(stack, { session_id: own.sessionId }, 3))[2];
    expect(outcome).toMatchObject({ type: 'ToolCallCompleted', door: 'hook', call_id, status: 'withheld' });
    expect(outcome.duration_ms).toBeGreaterThanOrEqual(7000);
  });

  test('of a guarded function is cleaned, as is its error, and is otherwise the same object', async () => {
    const client = new CallwardClient(agent);
    const guarded = (name, run) => client.guard(name, run)({});
    expect(await guarded('look_up', () => ({ ssn: '219-09-9999' }))).toEqual({ ssn: '[redacted:ssn_us]' });
    const failed = await guarded('look_up', () => Promise.reject(new Error('219-09-9999'))).catch((e) => e);
    expect(failed.stack).toMatch(/^Error: \[redacted:ssn_us\]/);
    await expect(guarded('dump', () => 'rows')).rejects.toThrow(/withheld/);
    const date = new Date();
    expect(await guarded('look_up', () => date)).toBe(date);
    const tooLarge = 'x'.repeat(200_000);
    expect(await guarded('unchecked', () => tooLarge)).toBe(tooLarge);
  });
});

describe('with an envelope', () => {
  test('it is answered once', async () => {
    const envelope = await signQuestion({ tool_name: 'a' });
    expect((await post(envelope)).body.allowed).toBe(true);
    expect((await post(envelope)).body.error).toMatchObject({ code: 1003, details: { reason: 'replayed' } });
  });

  test('asking runs no tool, and neither kind of envelope works at the other endpoint', async () => {
    expect((await post(await signQuestion({ tool_name: 't.record' }))).body.allowed).toBe(true);
    const question = await signQuestion({ tool_name: 't.record', name: 't.record' });
    expect((await invoke(stack.gatewayUrl, question)).code).toBe(1000);
    expect((await post(await signEnvelope(agent, toolCall('t.record')))).body.error.code).toBe(1000);
    await agent.call('t.record', { last: true });
    expect(server.ran()).toEqual([{ last: true }]);
  });

  test('a guarded function runs with the cleaned arguments, or not at all', async () => {
    const client = new CallwardClient(agent);
    const ran = [];
    const run = (args) => ran.push(args);
    expect(await client.guard('send_email', run)({ body: '219-09-9999' })).toBe(1);
    await expect(client.guard('drop_table', run)({})).rejects.toMatchObject({ code: 2001 });
    await expect(client.guard('a', run, { destination: 'blocked.example' })({})).rejects.toMatchObject({
      code: 2100,
    });
    expect(ran).toEqual([{ body: '[redacted:ssn_us]' }]);
  });

  test('a guarded function waits for its approval', async () => {
    const client = new CallwardClient(agent);
    const held = await client.evaluate('wire_money', { cents: 500 }, { waitSeconds: 0.3 });
    expect(held).toMatchObject({ allowed: false, verdict: 'pending_approval', code: 2101 });

    const wired = client.guard('wire_money', ({ cents }) => cents, { waitSeconds: 30 })({ cents: 500 });
    const url = `${stack.controlUrl}/api/workspace/firewall/approvals/${held.approval_id}/decision`;
    const decision = { token: stack.adminToken, body: { decision: 'approve' } };
    await eventually(async () => expect((await http('POST', url, decision)).status).toBe(200));
    expect(await wired).toBe(500);
  });
});
