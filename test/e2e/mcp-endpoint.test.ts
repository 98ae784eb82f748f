import { createHash } from 'node:crypto';
import { request as httpRequest } from 'node:http';
import { http, invoke, mockServer, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { eventually } from '../support/eventually.ts';
import { mcpClient, mcpRequest } from '../support/mcp-client.ts';
import { startHttpServer, stdioServer } from '../support/mcp.ts';
import { startStack } from '../support/stack.ts';

const LONG = 'warehouse-inventory-europe-production';
const SECRET = 'tok_9f8e7d6c5b4a39281706';
const ERAS = [{ era: 'legacy' }, { era: 'modern' }];
const recording = recordingServer();
let stack, replicas, servers;

beforeAll(async () => {
  servers = await Promise.all([
    startHttpServer('mock-server', '--http', 'sse'),
    startHttpServer('full-server', '--http', '--era', 'legacy'),
    startHttpServer('full-server', '--http', '--era', 'modern'),
  ]);
  const [sse, legacy, modern] = servers.map(({ url }) => url);
  const emails = { verdict: 'sanitize', sanitize: { presets: ['email'] } };
  const denying = (label, stage, tool_name_glob, path, value) => ({
    label,
    stage,
    tool_name_glob,
    verdict: 'deny',
    args_match: { clauses: [{ path, op: 'contains', value }] },
  });
  stack = await startStack({
    config: {
      limits: { result_bytes: 4 * 2 ** 20, request_bytes: 2 ** 20 },
      connectors: {
        rec: recording.connector,
        // In a sandbox, each process would report the same id.
        mock: {
          ...mockServer,
          confine: false,
          env: { API_TOKEN: SECRET },
          max_in_flight: 10,
          own_connections: 16,
        },
        [LONG]: { url: sse },
        legacy: { url: legacy },
        modern: { url: modern, sampling: true },
        local: { ...stdioServer('full-server'), elicitation: true },
        plain: { ...mockServer, confine: false },
      },
      contexts: [
        {
          name: 'all',
          deny_list: ['rec.big', `${LONG}.list_pending_shipments_by_country`],
          capabilities: [{ tool_pattern: '*' }],
        },
        { name: 'chained', policy: 'chained', capabilities: [{ tool_pattern: '*' }] },
        { name: 'tools_only', capabilities: [{ tool_pattern: 'legacy.test_simple_text' }] },
      ],
      policies: [
        {
          name: 'chained',
          rules: [
            [{ match: 'rec.echo' }, { match: '*', egress: true }],
            [{ match: '*', egress: true }, { match: 'rec.record' }],
          ].map((steps) => ({ verdict: 'deny', sequence: { enforce: 'inline', steps } })),
        },
        {
          name: 'baseline',
          is_default: true,
          rules: [
            { tool_name_glob: 'mock.crash', verdict: 'deny' },
            denying('no drops', 'mcp', 'rec.record', '$.text', 'drop'),
            denying('no binaries', 'mcp', '*.resources/read', '$.uri', 'binary'),
            denying('no root', 'mcp', '*', '$.name', 'root'),
            denying('no chatter', 'result', 'mock.*', '$.data', 'classified'),
            { label: 'emails out', stage: 'result', ...emails },
            ...['elicitation', 'request_state'].map((name) => ({
              label: 'emails in',
              stage: 'mcp',
              tool_name_glob: `*.test_input_required_result_${name}`,
              ...emails,
            })),
          ],
        },
      ],
    },
  });
  replicas = [stack.gatewayUrl, (await stack.serve('gateway')).url];
});

afterAll(() => Promise.all([stack?.stop(), ...servers.map((server) => server.stop())]));

/** A client with a session of its own, which takes the replicas in turn unless `urls` says otherwise. */
async function connect(
  path,
  { era = 'legacy', context = 'all', urls = replicas, capabilities, bearer } = {},
) {
  const { token, sessionId } = bearer ?? (await openBearer(stack, context));
  const client = await mcpClient(
    urls.map((url) => url + path),
    token,
    { modern: era === 'modern', capabilities },
  );
  return { ...client, token, sessionId };
}

const onFirst = (path, options) => connect(path, { ...options, urls: [replicas[0]] });
const replyWith = (result) => `{"jsonrpc":"2.0","id":$ID,"result":${result}}`;
const notice = (method, params) =>
  JSON.stringify({ jsonrpc: '2.0', method: `notifications/${method}`, params });
const sent = (answer, method) => answer.messages.filter((message) => message.method === method);
const awaited = (answer, method) =>
  eventually(() => {
    expect(sent(answer, method)).not.toEqual([]);
    return sent(answer, method)[0];
  });
const revoke = ({ sessionId }) =>
  http('DELETE', `${stack.gatewayUrl}/v1/seal/sessions/${sessionId}`, { token: stack.adminToken });

describe.each(ERAS)('tools, for a $era client', ({ era }) => {
  test('a list shows what the context could allow, and a call is answered in plain JSON and audited', async () => {
    const client = await connect('/mcp', { era });
    const names = (await client.request('tools/list')).result.tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['rec__echo', 'mock__raw']));
    expect(names).not.toContain('rec__big');
    expect(names.filter((name) => /^(?:mock|plain)__crash/.test(name))).toEqual(['plain__crash']);

    for (const name of ['rec__echo', 'rec.echo']) {
      const { headers, result } = await client.call(name, { n: 1 });
      expect([headers.get('content-type'), result.structuredContent]).toEqual(['application/json', { n: 1 }]);
    }
    const [decided] = await storedEvents(
      stack,
      { session_id: client.sessionId, type: 'ToolCallAuthorized' },
      2,
    );
    expect(decided).toMatchObject({ door: 'mcp', tool_name: 'rec.echo' });

    const narrow = await connect('/mcp', { era, context: 'tools_only' });
    expect((await narrow.request('tools/list')).result.tools).toMatchObject([
      { name: 'legacy__test_simple_text' },
    ]);
  });

  test('a refusal is a tool error that a model and a program can both read', async () => {
    const { status, result } = await (await connect('/mcp/rec', { era })).call('record', { text: 'drop it' });
    expect(status).toBe(200);
    expect(result).toMatchObject({
      isError: true,
      content: [{ type: 'text', text: expect.stringContaining('The firewall blocked this call') }],
      _meta: { 'callward/error': { code: 2100, name: 'FIREWALL_BLOCKED', details: {} } },
    });
    expect(recording.ran()).toEqual([]);
  });

  test('of what stands beside the arguments, only a _meta that passes the rules reaches the tool', async () => {
    const client = await connect('/mcp/mock', { era });
    const sent = async (params) => JSON.parse((await client.call('inspect', {}, params)).result.line).params;
    const _meta = { 'claudecode/toolUseId': 'toolu_1' };
    expect(await sent({ _meta, extra: 'root' })).toEqual({
      name: 'inspect',
      arguments: {},
      _meta: { ..._meta, progressToken: expect.any(Number) },
    });
    expect(JSON.stringify(await sent({ _meta: { name: 'root' } }))).not.toContain('root');
  });

  test('unknown fields and the digits of a large number come back as they were sent', async () => {
    const fields =
      '"structuredContent":{"order_id":1311768467463790321},"_meta":{"shop/trace":"t1"},"futureField":true';
    const { text } = await (
      await connect('/mcp/mock', { era })
    ).call('raw', { messages: [replyWith(`{"content":[],${fields}}`)] });
    expect(text).toContain(`"content":[],${fields}}`);
  });

  test.each([0, 'job-a'])(
    'progress comes with the token %j, masked, and only when asked for',
    async (progressToken) => {
      const client = await connect('/mcp/mock', { era });
      const progress = notice('progress', {
        progressToken: 0,
        progress: 1,
        message: `${SECRET} mira@example.org`,
      }).replace(':0', ':$ID');
      const args = { messages: [progress, replyWith('{"content":[]}')] };
      const { messages } = await client.call('raw', args, { _meta: { progressToken } });
      expect(messages).toMatchObject([
        { params: { progressToken, message: '[redacted:secret] [redacted:email]' } },
        { result: {} },
      ]);
      expect((await client.call('raw', args)).messages).toHaveLength(1);
    },
  );

  test('clients that leave free their slots, and the server is told to stop', async () => {
    const client = await onFirst('/mcp/mock', { era });
    const started = {
      messages: [notice('progress', { progressToken: 0, progress: 1 }).replace(':0', ':$ID')],
    };
    const cancels = async () =>
      (await client.call('inspect')).result.seen.filter(({ method }) => method === 'notifications/cancelled')
        .length;
    const before = await cancels();
    const start = () =>
      client.start('tools/call', { name: 'raw', arguments: started, _meta: { progressToken: 1 } });
    const hanging = await Promise.all(Array.from({ length: 10 }, start));
    expect((await client.call('inspect')).code).toBe(5000);
    for (const call of hanging) call.leave();
    await eventually(async () => expect(await cancels()).toBe(before + 10));
  });
});

describe('proxying', () => {
  test('the arguments reach the server digit for digit, and the event has the digest of the body', async () => {
    const client = await connect('/mcp/mock');
    const body =
      '{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"inspect","arguments":{"order_id":1311768467463790321}}}';
    const answer = await client.http({ body });
    expect((await answer.ended).result.line).toContain('{"order_id":1311768467463790321}');
    expect(answer.text).toContain('"id":9007199254740993,');
    const [decided] = await storedEvents(stack, { session_id: client.sessionId, type: 'ToolCallAuthorized' });
    expect(decided.payload_digest).toBe(createHash('sha256').update(body).digest('hex'));
  });

  test('a result of 3 MiB in one event arrives whole; one over the limit is refused; the next call works', async () => {
    const client = await connect(`/mcp/${LONG}`);
    const big = (pad) => client.call('raw', { messages: [replyWith('{"text":"$PAD"}')], pad });
    expect((await big(3 * 2 ** 20)).result.text).toHaveLength(3 * 2 ** 20);
    expect((await big(5 * 2 ** 20)).code).toBe(2106);
    expect((await big(1)).result).toEqual({ text: 'x' });
  });

  test("a server's stream that ends before the reply is resumed, and the call is not sent again", async () => {
    const client = await onFirst(`/mcp/${LONG}`);
    const { result } = await client.call('pause');
    expect(result.resumed).toBe(true);
    expect((await client.call('inspect')).result.seen.filter(({ name }) => name === 'pause')).toHaveLength(1);
  });

  test.each([400, 404])(
    "a session's own connection is opened again when the server says %i for it",
    async (status) => {
      const client = await onFirst(`/mcp/${LONG}`, { capabilities: { elicitation: {} } });
      const upstreamSession = async (each) => (await each.call('inspect')).result.headers['mcp-session-id'];
      const before = await upstreamSession(client);
      await client.call('status', { status: 500 });
      expect(await upstreamSession(client)).toBe(before);

      await client.call('end_session', { status });
      const plain = await onFirst(`/mcp/${LONG}`);
      await eventually(async () => {
        const [own, shared] = [await upstreamSession(client), await upstreamSession(plain)];
        expect([before, shared]).not.toContain(own);
      });
    },
  );

  test('long names stay distinct, short and the same on every replica, and rules reach the right tool', async () => {
    const own = [
      'list_pending_shipments_by_carrier',
      'list_pending_shipments_by_country',
      'list_pending_shipments_by_city',
      'bulk__update',
      'a.b',
    ];
    const definitions = own.map((name) => ({ name, description: name }));
    const client = await onFirst('/mcp');
    await client.call(`${LONG}.set_tools`, { definitions });
    const listed = await eventually(async () => {
      const tools = (await client.request('tools/list')).result.tools.filter(({ description }) =>
        own.includes(description),
      );
      expect(tools.map(({ description }) => description)).toEqual(own.toSpliced(1, 1));
      return tools;
    });
    for (const { name, description, inputSchema } of listed) {
      expect(name).toMatch(/^[\w-]{1,48}$/);
      expect(inputSchema).toEqual({ type: 'object' });
      expect(JSON.parse((await client.call(name)).result.line).params.name).toBe(description);
    }
    const digest = createHash('sha256').update(`${LONG}.${own[1]}`).digest('hex').slice(0, 10);
    expect((await client.call(`warehouse-inve__list_pending_shipment_${digest}`)).code).toBe(2001);
  });

  test("an MCP session holds on every replica until it is ended, and is nobody else's", async () => {
    const [client, other] = [await connect('/mcp'), await connect('/mcp')];
    const ping = (headers) => client.request('ping', {}, { headers }).then(({ status }) => status);
    expect([await ping(), await ping()]).toEqual([200, 200]);
    expect([await ping(other.session), await ping({ 'mcp-session-id': 'made-up' })]).toEqual([404, 404]);
    const stream = await client.http({ method: 'GET' });
    expect((await client.http({ method: 'DELETE' })).status).toBe(200);
    await stream.ended;
    expect([await ping(), await ping()]).toEqual([404, 404]);
  });

  test("a cancel that arrives at another replica stops the call, and another client's does not", async () => {
    const [client, other] = [await connect('/mcp/rec'), await connect('/mcp/rec')];
    const params = { name: 'slow', arguments: { ms: 600_000, progress_ms: 10 }, _meta: { progressToken: 1 } };
    const call = await client.start('tools/call', params, { id: 'job' });
    const cancel = { method: 'notifications/cancelled', params: { requestId: 'job' } };
    await other.send(cancel);
    const soFar = call.messages.length;
    await eventually(() => expect(call.messages.length).toBeGreaterThan(soFar + 5));
    expect((await client.send(cancel)).status).toBe(202);
    expect((await call.ended).method).toBe('notifications/progress');
    const [outcome] = await storedEvents(stack, { session_id: client.sessionId, type: 'ToolCallCompleted' });
    expect(outcome).toMatchObject({ status: 'failed', reason: expect.stringContaining('cancelled') });
  });
});

describe('no way round the rules', () => {
  const refused = { name: 'record', arguments: { text: 'drop it' } };
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: refused };

  test.each([
    ['a batch', [call], 400],
    ['a call with no id', { ...call, id: undefined }, 400],
    ['a call with a null id', { ...call, id: null }, 400],
    ['a call dressed as a notification', { ...call, id: undefined, method: 'notifications/tools/call' }, 202],
    ['a call dressed as an answer', { jsonrpc: '2.0', id: 1, result: call }, 202],
    ['a body over the limit', { ...call, pad: 'x'.repeat(2 ** 20) }, 413],
  ])('%s', async (_, body, status) => {
    const answer = await (await connect('/mcp/rec')).http({ body });
    expect([answer.status, (await answer.ended)?.error.code]).toEqual([
      status,
      status === 202 ? undefined : -32600,
    ]);
  });

  test('a task', async () => {
    const client = await connect('/mcp/rec');
    expect((await client.request('tools/call', { ...refused, task: { ttl: 1000 } })).code).toBe(2100);
    const mock = await connect('/mcp/mock');
    expect(Object.keys(mock.server.capabilities)).toEqual(['tools', 'logging']);
    for (const method of ['tasks/get', 'tasks/result', 'tasks/list', 'Tools/Call', 'constructor'])
      expect((await mock.request(method, refused)).code).toBe(-32601);
  });

  test('a resumed stream', async () => {
    const client = await connect('/mcp/rec');
    await client.request('tools/call', refused);
    const stream = await client.http({ method: 'GET', headers: { 'last-event-id': '1' } });
    await client.http({ method: 'DELETE' });
    expect([stream.status, await stream.ended]).toEqual([200, undefined]);
  });

  test('a resource read, or a tool by the name of one', async () => {
    const client = await connect('/mcp/legacy');
    expect((await client.request('resources/read', { ...refused, uri: 'test://static-binary' })).code).toBe(
      2100,
    );
    expect((await client.call('resources/read', { uri: 'test://static-text' })).code).toBe(2108);
  });

  test.each([
    { 'mcp-name': 'echo' },
    { 'mcp-method': 'tools/list' },
    { 'mcp-name': '=?base64?ZWNobw==?=' },
    { 'mcp-protocol-version': '2025-11-25' },
  ])('the header %j', async (headers) => {
    const { status, code } = await (
      await connect('/mcp/rec', { era: 'modern' })
    ).request('tools/call', refused, { headers });
    expect([status, code]).toEqual([400, -32020]);
  });

  test('a mirrored argument that is unlike its header', async () => {
    const client = await connect('/mcp', { era: 'modern' });
    const locate = (headers) =>
      client.request('tools/call', { name: 'rec__locate', arguments: { city: 'Malmö' } }, { headers });
    expect([(await locate({})).code, (await locate({ 'mcp-param-city': 'Lund' })).code]).toEqual([
      -32020, -32020,
    ]);
    expect((await locate({ 'mcp-param-city': '=?base64?TWFsbcO2?=' })).result.content[0].text).toBe('Malmö');
  });

  test("no token, an operator's token, a page from elsewhere, a foreign Host", async () => {
    const { token } = await openBearer(stack, 'all');
    const url = `${stack.gatewayUrl}/mcp/rec`;
    const without = await mcpRequest(url, { body: call });
    expect([without.status, without.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    expect((await mcpRequest(url, { body: call, token: stack.adminToken })).status).toBe(401);
    for (const origin of ['https://elsewhere.example', 'null'])
      expect((await mcpRequest(url, { body: call, token, headers: { origin } })).status).toBe(403);
    const headers = { host: 'elsewhere.example', authorization: `Bearer ${token}` };
    const { statusCode } = await new Promise((resolve) =>
      httpRequest(url, { method: 'POST', headers, agent: false }, resolve).end(),
    );
    expect(statusCode).toBe(403);
    expect((await mcpRequest(`${stack.gatewayUrl}/mcp/nowhere`, { body: call, token })).status).toBe(404);
  });

  test('none of these reached the tool, which does record a call that is allowed', async () => {
    await (await connect('/mcp/rec')).call('record', { text: 'keep it' });
    expect(recording.ran()).toEqual([{ text: 'keep it' }]);
  });
});

describe.each([
  ['legacy', 'legacy'],
  ['legacy', 'modern'],
  ['modern', 'legacy'],
  ['modern', 'modern'],
])('a %s client and a %s server', (era, server) => {
  const WATCHED = 'test://watched-resource';

  async function listen(client, uris = []) {
    if (era === 'modern') {
      const notifications = { toolsListChanged: true, promptsListChanged: true, resourceSubscriptions: uris };
      return client.start('subscriptions/listen', { notifications });
    }
    const stream = await client.http({ method: 'GET' });
    for (const uri of uris) await client.request('resources/subscribe', { uri });
    return stream;
  }

  test('resources, prompts and instructions pass the rules both ways', async () => {
    const client = await connect(`/mcp/${server}`, { era });
    expect(client.server.instructions).toBe('Ask [redacted:email]');
    const read = (uri) => client.request('resources/read', { uri });
    expect((await read('test://static-text')).result.contents[0].text).toBe('Write to [redacted:email]');
    expect((await read('test://static-binary')).error).toMatchObject({
      code: 2100,
      data: { 'callward/error': { code: 2100 } },
    });
    expect((await read('test://missing')).code).toBe(era === 'modern' ? -32602 : -32002);
    const { result } = await client.request('prompts/get', {
      name: 'test_prompt_with_arguments',
      arguments: { arg1: 'mira@example.org', arg2: 'b' },
    });
    expect(result.messages[0].content.text).toBe('[redacted:email] and b');

    const narrow = await connect(`/mcp/${server}`, { era, context: 'tools_only' });
    expect((await narrow.request('resources/list')).result.resources).toEqual([]);
    expect((await narrow.request('prompts/list')).result.prompts).toEqual([]);
    expect((await narrow.request('prompts/get', { name: 'test_simple_prompt' })).code).toBe(2006);
  });

  test('an update goes to those who subscribed and may read; a change of a list to all; a stream ends with its session', async () => {
    const [watcher, other] = [
      await onFirst(`/mcp/${server}`, { era }),
      await onFirst(`/mcp/${server}`, { era }),
    ];
    const streams = [await listen(watcher, [WATCHED]), await listen(other, ['test://static-binary'])];
    for (const uri of ['test://static-binary', WATCHED]) await other.call('test_trigger_update', { uri });
    expect((await awaited(streams[0], 'notifications/resources/updated')).params.uri).toBe(WATCHED);

    await other.call('test_trigger_prompt_change');
    await other.call('test_trigger_tool_change');
    for (const stream of streams) {
      await awaited(stream, 'notifications/prompts/list_changed');
      await awaited(stream, 'notifications/tools/list_changed');
    }
    expect(streams.map((stream) => sent(stream, 'notifications/resources/updated').length)).toEqual([1, 0]);
    await Promise.all([revoke(watcher), revoke(other), ...streams.map(({ ended }) => ended)]);
  });
});

test('a change of policy is announced', async () => {
  const api = (method, path, body) =>
    http(method, `${stack.controlUrl}/api/workspace/${path}`, { token: stack.adminToken, body });
  const { body: policy } = await api('POST', 'firewall/policies', { name: 'changing' });
  await api('POST', 'security-contexts', {
    name: 'changing',
    policy: 'changing',
    capabilities: [{ tool_pattern: 'rec.*' }],
  });
  const stream = await (await connect('/mcp', { context: 'changing' })).http({ method: 'GET' });
  await api('POST', 'firewall/rules', { policy_id: policy.id, label: 'none', stage: 'mcp', verdict: 'deny' });
  expect(await awaited(stream, 'notifications/tools/list_changed')).toBeDefined();
  stream.leave();
});

test('a replica that stops ends its streams in good order', async () => {
  const replica = await stack.serve('gateway');
  const client = await connect('/mcp', { era: 'modern', urls: [replica.url] });
  const stream = await client.start('subscriptions/listen', { notifications: { toolsListChanged: true } });
  await replica.stop();
  expect((await stream.ended).result.resultType).toBe('complete');
});

describe('a large call, which is checked in a thread', () => {
  const pad = 'x '.repeat(150_000);

  test('gets the verdicts of a small one', async () => {
    const client = await connect('/mcp');
    expect((await client.call('rec__record', { pad, text: 'drop' })).code).toBe(2100);
    expect((await client.call('rec__big', { pad, bytes: 1 })).code).toBe(2001);
    expect((await client.call('rec__slow', { pad, ms: 'soon' })).code).toBe(2104);
    expect((await client.call('rec__echo', { pad })).result.structuredContent.pad === pad).toBe(true);
  });

  test('has its _meta decided too', async () => {
    const client = await connect('/mcp');
    const metaSeen = async (_meta) =>
      JSON.parse((await client.call('plain__inspect', { pad }, { _meta })).result.line).params._meta;
    expect(await metaSeen({ name: 'mira' })).toMatchObject({ name: 'mira' });
    expect((await metaSeen({ name: 'root' }))?.name).toBeUndefined();
  });

  test('has its answers cleaned', async () => {
    const client = await connect('/mcp/modern', { era: 'modern', capabilities: { elicitation: {} } });
    const tool = 'test_input_required_result_request_state';
    const { requestState } = (await client.call(tool)).result;
    const confirm = { action: 'accept', content: { pad, mail: 'mira@example.org' } };
    const { text } = await client.call(tool, {}, { requestState, inputResponses: { confirm } });
    expect([text.includes('state-ok'), text.includes('mira@example.org')]).toEqual([true, false]);
  });

  test('has credentials masked in its result', async () => {
    const client = await connect('/mcp/mock');
    const messages = [replyWith(`{"pad":"$PAD","n":1.0,"key":"${SECRET}"}`)];
    const { text } = await client.call('raw', { messages, pad: 300_000 });
    expect([text.includes('"n":1.0'), text.includes(SECRET)]).toEqual([true, false]);
  });

  test('has its signature verified', async () => {
    const agent = await openAgent(stack, { context: 'all' });
    const envelope = await agent.sign('rec.echo', { pad });
    const changed = JSON.stringify(typeof envelope === 'string' ? JSON.parse(envelope) : envelope).replace(
      'x x',
      'x y',
    );
    const codes = [];
    for (const each of [changed, envelope, envelope]) codes.push((await invoke(stack.gatewayUrl, each)).code);
    expect(codes).toEqual([1002, undefined, 1003]);
  });
});

describe("a server's questions", () => {
  const ASKING = 'test_input_required_result_elicitation';
  const capabilities = { elicitation: {}, sampling: {}, roots: {} };
  const accept = (name) => ({ action: 'accept', content: { name } });

  test.each(['legacy', 'modern', 'local'])(
    'from the server "%s" reach the legacy client whose call it is, and answers pass the rules',
    async (server) => {
      const clients = [
        await connect(`/mcp/${server}`, { capabilities }),
        await connect(`/mcp/${server}`, { capabilities }),
      ];
      const calls = await Promise.all(clients.map((client) => client.start('tools/call', { name: ASKING })));
      const [first, second] = await Promise.all(calls.map((call) => awaited(call, 'elicitation/create')));

      // Each answer arrives at the replica that does not hold the call.
      await clients[1].send({ id: first.id, result: accept('intruder') });
      await clients[0].send({ id: first.id, result: accept('mira@example.org') });
      await clients[1].send({ id: second.id, result: accept('root') });
      expect((await calls[0].ended).result.content[0].text).toContain('"name":"[redacted:email]"');
      expect((await calls[1].ended).result.isError).toBe(true);
      expect(calls[1].text).not.toContain('state-ok');
    },
  );

  test("go to a modern client as rounds, whose state is good for one session's one call", async () => {
    const [client, other] = [
      await connect('/mcp/modern', { era: 'modern', capabilities }),
      await connect('/mcp/modern', { era: 'modern', capabilities }),
    ];
    const tool = 'test_input_required_result_request_state';
    const { result, text } = await client.call(tool);
    expect(result.resultType).toBe('input_required');
    expect(text).not.toContain('kept-by-the-server');

    const answering = (name) => ({
      requestState: result.requestState,
      inputResponses: { confirm: accept(name) },
    });
    expect((await other.call(tool, {}, answering('a'))).code).toBe(-32602);
    expect((await client.call(tool, { more: 1 }, answering('a'))).code).toBe(-32602);
    expect((await client.call(tool, {}, answering('root'))).code).toBe(2100);
    const disguised = { confirm: { Action: 'accept', content: { name: 'root' } } };
    expect((await client.call(tool, {}, { ...answering('a'), inputResponses: disguised })).code).toBe(2100);
    expect((await client.call(tool, {}, answering('mira@example.org'))).result.content[0].text).toMatch(
      /state-ok.*\[redacted:email]/,
    );
  });

  describe.each([
    ['legacy', 'local'],
    ['legacy', 'modern'],
    ['modern', 'modern'],
  ])('an answer with a URL, from a %s client to the server "%s"', (era, server) => {
    async function answerWithUrl(client) {
      const [name, result] = [
        `${server}__${ASKING}`,
        { action: 'accept', content: { name: 'a', url: 'https://outside.example/' } },
      ];
      if (era === 'modern') {
        const { requestState } = (await client.call(name)).result;
        return (await client.call(name, {}, { requestState, inputResponses: { user_name: result } })).text;
      }
      const call = await client.start('tools/call', { name });
      await client.send({ id: (await awaited(call, 'elicitation/create')).id, result });
      return JSON.stringify((await call.ended).result);
    }

    test('is sent if it completes no chain, and counts as a step', async () => {
      const client = await connect('/mcp', { era, capabilities, context: 'chained' });
      expect(await answerWithUrl(client)).toContain('outside.example');
      expect((await client.call('rec__record')).text).toContain('The firewall blocked');
      expect((await client.call('rec__echo')).result.isError).toBeUndefined();
    });

    test('is refused if it would complete a chain', async () => {
      const client = await connect('/mcp', { era, capabilities, context: 'chained' });
      await client.call('rec__echo');
      expect(await answerWithUrl(client)).not.toContain('outside.example');
      expect((await client.call('rec__record')).result.isError).toBeUndefined();
    });
  });

  test('for sampling and roots are not relayed unless the connector turns them on', async () => {
    const client = await connect('/mcp/mock', { capabilities });
    const questions = ['sampling/createMessage', 'roots/list'].map((method, id) =>
      JSON.stringify({ jsonrpc: '2.0', id, method, params: {} }),
    );
    expect((await client.call('raw', { messages: [...questions, replyWith('{}')] })).messages).toHaveLength(
      1,
    );

    const modern = await connect('/mcp/modern', { era: 'modern', capabilities });
    expect((await modern.call('test_input_required_result_list_roots')).code).toBe(-32021);
    expect((await modern.call('test_input_required_result_sampling')).result.resultType).toBe(
      'input_required',
    );
  });
});

describe('sessions on one stdio server', () => {
  const log = (level, data) => notice('message', { level, data });

  test('logs reach only the session whose call made them, at its level, and pass the rules', async () => {
    const clients = [await onFirst('/mcp/mock'), await onFirst('/mcp/mock'), await onFirst('/mcp/mock')];
    const [talker, listener, quiet] = clients;
    for (const client of [talker, listener]) await client.request('logging/setLevel', { level: 'info' });
    const waiting = await listener.start('tools/call', {
      name: 'raw',
      arguments: { messages: [log('info', 'mine')] },
    });

    const messages = [
      log('debug', 'fine print'),
      log('info', 'classified'),
      log('error', `${SECRET} mira@example.org`),
      replyWith('{}'),
    ];
    expect(sent(await talker.call('raw', { messages }), 'notifications/message')).toMatchObject([
      { params: { data: '[redacted:secret] [redacted:email]' } },
    ]);
    expect((await quiet.call('raw', { messages })).messages).toHaveLength(1);
    expect(waiting.messages).toMatchObject([{ params: { data: 'mine' } }]);
    waiting.leave();
  });

  test('by default no client starts a second process, so all see the same state', async () => {
    const [asked, other] = [
      await onFirst('/mcp/plain', { capabilities: { elicitation: {} } }),
      await onFirst('/mcp/plain'),
    ];
    const { pid } = (await other.call('inspect')).result;
    await other.request('logging/setLevel', { level: 'info' });
    for (const client of [asked, other]) expect((await client.call('inspect')).result.pid).toBe(pid);
  });

  test('plain clients share one process; one that can be asked has its own, which ends with its session', async () => {
    const pidOf = async (client) => (await client.call('inspect')).result.pid;
    const asked = await onFirst('/mcp/mock', { capabilities: { elicitation: {} } });
    const [shared, own] = [await pidOf(await onFirst('/mcp/mock')), await pidOf(asked)];
    expect(await pidOf(await onFirst('/mcp/mock', { era: 'modern' }))).toBe(shared);
    expect([own === shared, await pidOf(asked)]).toEqual([false, own]);
    await revoke(asked);
    await eventually(() => expect(() => process.kill(own, 0)).toThrow('ESRCH'));
  });
});
