import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { signEnvelope } from '#client';
import { http, invoke, mockServer, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { startCollector } from '../support/collector.ts';
import { eventually } from '../support/eventually.ts';
import { mcpClient } from '../support/mcp-client.ts';
import { startHttpServer } from '../support/mcp.ts';
import { metric, readiness, scrape } from '../support/metrics.ts';
import { startProvider } from '../support/provider.ts';
import { startStack } from '../support/stack.ts';

let stack, collector, provider, web, agent, urls;

const expectReady = (url) => eventually(async () => expect(await readiness(url)).toBe('ready'));

beforeAll(async () => {
  [collector, provider, web] = await Promise.all([
    startCollector(),
    startProvider(),
    startHttpServer('mock-server', '--http', 'json'),
  ]);
  const steps = [{ match: 'sdk.echo' }, { match: 'sdk.big' }];
  stack = await startStack({
    flags: ['--separate-processes'],
    env: {
      CALLWARD_METRICS_PORT: '0',
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_BSP_SCHEDULE_DELAY: '20',
    },
    config: {
      connectors: {
        pipe: mockServer,
        web: { url: web.url },
        sdk: recordingServer().connector,
        dead: { command: process.execPath, args: ['-e', 'setTimeout(() => {}, 200)'] },
      },
      providers: {
        openai: {
          api: 'openai',
          url: `${provider.url}/v1`,
          api_key: 'sk-the-providers-own-key',
          prices: { m: { input: 1, output: 1 } },
        },
      },
      // The collector answers 404 there.
      webhooks: {
        siem: {
          url: `${collector.url}/hook`,
          secret: `whsec_${'a'.repeat(32)}`,
          events: ['SequenceMatched'],
          max_attempts: 1,
        },
      },
      contexts: [
        { name: 'agent', deny_list: ['pipe.crash'], capabilities: [{ tool_pattern: '*' }] },
        { name: 'limited', capabilities: [{ tool_pattern: '*', rate_limit: { calls: 9, per_seconds: 60 } }] },
        { name: 'watched', policy: 'chain', capabilities: [{ tool_pattern: '*' }] },
      ],
      policies: [{ name: 'chain', rules: [{ verdict: 'audit', sequence: { steps } }] }],
    },
  });
  urls = stack.metricsUrls;
  agent = await openAgent(stack, { context: 'agent' });
  await Promise.all(Object.values(urls).map(expectReady));
});
afterAll(() => Promise.all([stack?.stop(), collector?.stop(), provider?.stop(), web?.stop()]));

function newTrace(flags = '01') {
  const [id, parent] = [randomBytes(16).toString('hex'), randomBytes(8).toString('hex')];
  return { id, parent, traceparent: `00-${id}-${parent}-${flags}` };
}

async function signedCall(name, { headers, _meta, args = {}, by = agent, url = stack.gatewayUrl } = {}) {
  const payload = {
    jsonrpc: '2.0',
    id: crypto.randomUUID(),
    method: 'tools/call',
    params: { name, arguments: args, ...(_meta && { _meta }) },
  };
  const { body } = await http('POST', `${url}/v1/invoke`, { body: await signEnvelope(by, payload), headers });
  return body.payload?.result;
}

const metaOf = ({ line }) => JSON.parse(line).params._meta;
const namesOf = ({ parts }) => parts.map(({ name }) => name);
const evaluate = (token, tool_name, headers) =>
  http('POST', `${stack.gatewayUrl}/v1/evaluate`, { token, headers, body: { tool_name, args: {} } });
const askModel = (token, model, headers) =>
  http('POST', `${stack.gatewayUrl}/llm/openai/chat/completions`, {
    token,
    headers,
    body: { model, messages: [] },
  });

describe('traces', () => {
  test("a call continues the agent's trace with its steps, and an HTTP server is told of the dispatch", async () => {
    const { id, parent, traceparent } = newTrace();
    const by = await openAgent(stack, { context: 'limited' });
    const sent = await signedCall('web.inspect', { headers: { traceparent }, by });

    const call = await collector.call(id);
    const [decided] = await storedEvents(stack, { session_id: by.sessionId, type: 'ToolCallAuthorized' });
    expect(call).toMatchObject({
      parent,
      name: 'tools/call web.inspect',
      failed: false,
      resource: { 'service.name': 'callward-gateway' },
      attributes: {
        'gen_ai.tool.name': 'web.inspect',
        'callward.verdict': 'allow',
        'callward.call_id': decided.call_id,
      },
    });
    expect(namesOf(call)).toEqual([
      'identify',
      'decide',
      'claim',
      'record',
      'tools/call web.inspect',
      'present',
    ]);
    expect(call.parts.map(({ start }) => start)).toEqual([
      call.start,
      ...call.parts.slice(0, -1).map(({ end }) => end),
    ]);
    const onward = `00-${id}-${call.parts.find(({ kind }) => kind === 'client').id}-01`;
    expect([sent.headers.traceparent, metaOf(sent).traceparent]).toEqual([onward, onward]);
  });

  test.each([false, true])(
    '_meta outranks the header, and reaches a stdio server (modern client: %s)',
    async (modern) => {
      const { token } = await openBearer(stack, 'agent');
      const client = await mcpClient([`${stack.gatewayUrl}/mcp/pipe`], token, { modern });
      const { id, parent, traceparent } = newTrace();
      const headers = { traceparent: newTrace().traceparent };
      const { result } = await client.request(
        'tools/call',
        { name: 'inspect', _meta: { traceparent } },
        { headers },
      );

      const call = await collector.call(id);
      expect(call).toMatchObject({ parent, attributes: { 'callward.door': 'mcp' } });
      expect(metaOf(result).traceparent).toBe(
        `00-${id}-${call.parts.find(({ kind }) => kind === 'client').id}-01`,
      );
    },
  );

  test('a provider is told of the dispatch, and the calls in its reply are parts of the request', async () => {
    const { token } = await openBearer(stack, 'agent');
    const { id, traceparent } = newTrace();
    provider.will([{ name: 'get_price', args: {} }]);
    await askModel(token, 'm', { traceparent, baggage: 'user=x', tracestate: 'a=b' });

    const call = await collector.call(id);
    expect(namesOf(call)).toEqual([
      'identify',
      'decide',
      'claim',
      'record',
      'model openai',
      'llm-reply call',
    ]);
    const { headers } = provider.requests.at(-1);
    expect(headers.traceparent).toBe(`00-${id}-${call.parts[4].id}-01`);
    expect([headers.baggage, headers.tracestate]).toEqual([undefined, undefined]);
  });

  test("a refusal is no failure, but a connector's is", async () => {
    const [denied, broken] = [newTrace(), newTrace()];
    await signedCall('pipe.crash', { _meta: { traceparent: denied.traceparent } });
    await signedCall('web.status', { args: { status: 500 }, _meta: { traceparent: broken.traceparent } });
    expect(await collector.call(denied.id)).toMatchObject({
      failed: false,
      attributes: { 'callward.verdict': 'deny', 'callward.code': 2001 },
    });
    expect(await collector.call(broken.id)).toMatchObject({
      failed: true,
      attributes: { 'error.type': '5001' },
    });
  });

  test("an agent's words are in no span, and its baggage goes no further", async () => {
    const [{ token }, { id, traceparent }] = [await openBearer(stack, 'agent'), newTrace()];
    const baggage = { baggage: 'a=canary', tracestate: 'a=canary' };
    await evaluate(token, 'canary');
    await askModel(token, 'canary');
    await signedCall('web.canary');
    await signedCall('sdk.echo', { args: { canary: 'canary' } });
    const sent = await signedCall('web.inspect', {
      headers: baggage,
      _meta: { ...baggage, Baggage: 'canary', TraceParent: 'canary', traceparent, kept: 1 },
    });

    await collector.call(id);
    expect(JSON.stringify([sent.headers, sent.line])).not.toContain('canary');
    expect(metaOf(sent).kept).toBe(1);
    for (const secret of ['canary', token, 'sk-the-providers-own-key'])
      expect(collector.received()).not.toContain(secret);
  });

  test.each(['00-x', `00-${'0'.repeat(32)}-${'1'.repeat(16)}-01`, `${newTrace().traceparent}\r\nx: y`, 7])(
    'the traceparent %j begins a new trace',
    async (traceparent) => {
      const sent = await signedCall('web.inspect', { _meta: { traceparent } });
      expect(sent.headers.traceparent).toMatch(/^00-(?!0{32})[\da-f]{32}-[\da-f]{16}-01$/);
      expect(String(traceparent)).not.toContain(sent.headers.traceparent.slice(3, 35));
    },
  );

  test('an agent can turn sampling down and not up, and a gateway that stops sends what it has', async () => {
    const unwanted = await signedCall('web.inspect', { headers: newTrace('00') });
    expect(unwanted.headers.traceparent).toMatch(/-00$/);

    const replica = await stack.serve('gateway', {
      env: {
        OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
        OTEL_SERVICE_NAME: 'thrifty',
        OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
        OTEL_TRACES_SAMPLER_ARG: '0.2',
      },
    });
    // The SDK's sampler would keep every call of a trace with this id, and every call with this flag.
    const headers = { traceparent: `00-${'0'.repeat(31)}1-${'1'.repeat(16)}-01` };
    const sent = await Promise.all(
      Array.from({ length: 100 }, () => signedCall('web.inspect', { headers, url: replica.url })),
    );
    await replica.stop();

    const sampled = sent.filter((each) => each.headers.traceparent.endsWith('-01')).length;
    expect(sampled).toBeGreaterThan(0);
    expect(sampled).toBeLessThan(50);
    const spans = collector.spans.filter(
      ({ resource, kind }) => resource['service.name'] === 'thrifty' && kind === 'server',
    );
    expect(spans).toHaveLength(sampled);
  });
});

describe('metrics', () => {
  const calls = async (labels) => (await metric(urls.gateway, 'callward_calls_total', labels)) ?? 0;
  const lag = (consumer) => metric(urls.control, 'callward_consumer_lag_seconds', { consumer });

  test('each call is counted once, by endpoint, verdict and code', async () => {
    const { token } = await openBearer(stack, 'agent');
    const envelope = await agent.sign('sdk.echo');
    const cases = [
      [{ door: 'signed', verdict: 'allow', code: '0' }, () => invoke(stack.gatewayUrl, envelope)],
      [{ door: 'signed', code: '1003' }, () => invoke(stack.gatewayUrl, envelope)],
      [{ door: 'signed', verdict: 'deny', code: '2001' }, () => agent.call('pipe.crash')],
      [{ door: 'signed', verdict: 'deny', code: '1000' }, () => invoke(stack.gatewayUrl, {})],
      [{ door: 'hook', verdict: 'allow', code: '0' }, () => evaluate(token, 'own')],
      [{ door: 'hook', verdict: 'deny', code: '1004' }, () => evaluate('wrong', 'own')],
      [{ door: 'llm', verdict: 'allow', code: '0' }, () => askModel(token, 'm')],
    ];
    for (const [labels, send] of cases) {
      const [these, all] = [await calls(labels), await calls()];
      await send();
      expect([labels, await calls(labels), await calls()]).toEqual([labels, these + 1, all + 1]);
    }
  });

  test("a slow tool's time is its connector's, and not the gateway's", async () => {
    const read = () =>
      Promise.all([
        metric(urls.gateway, 'callward_dispatch_seconds_sum', { connector: 'sdk', status: 'ok' }),
        metric(urls.gateway, 'callward_overhead_seconds_sum'),
      ]);
    await agent.call('sdk.echo');
    const [before, startedAt] = [await read(), performance.now()];
    await agent.call('sdk.slow', { ms: 300 });
    const seconds = (performance.now() - startedAt) / 1000;
    const [dispatch, overhead] = (await read()).map((sum, at) => sum - before[at]);
    expect(dispatch).toBeGreaterThan(0.29);
    expect(dispatch + overhead).toBeLessThan(seconds);
  });

  test('connectors, the lease, the stores and the stream show their state', async () => {
    expect(await metric(urls.gateway, 'callward_connector_up', { connector: 'sdk' })).toBe(1);
    expect(await metric(urls.gateway, 'callward_connector_up', { connector: 'dead' })).toBe(0);
    expect(await metric(urls.gateway, 'callward_lease_valid')).toBe(1);
    for (const url of Object.values(urls)) expect(await metric(url, 'callward_nats_up')).toBe(1);
    expect(await metric(urls.sessions, 'callward_postgres_up')).toBe(1);
    expect(await metric(urls.control, 'callward_stream_bytes')).toBeGreaterThan(0);
    expect(await metric(urls.control, 'callward_stream_limit_bytes')).toBe(4 * 2 ** 30);
  });

  test('thousands of names of tools, models and subjects add no series', async () => {
    const round = async (number, count) => {
      const { token } = await openBearer(stack, 'agent', { sub: `sub-${number}` });
      const client = await mcpClient([`${stack.gatewayUrl}/mcp`], token);
      const names = Array.from({ length: count }, (_, at) => `name${number}x${at}`);
      await Promise.all(names.flatMap((name) => [evaluate(token, name), client.call(`${name}.${name}`)]));
      await askModel(token, `model-${number}`);
    };
    const series = async () =>
      (await scrape(urls.gateway))
        .filter(({ name }) => name.startsWith('callward_'))
        .map(({ name, labels }) => [name, labels]);
    await round(0, 1);
    const before = await series();
    for (let number = 1; number <= 20; number++) await round(number, 50);
    expect(await series()).toEqual(before);
  });

  test('the lag of a consumer that is down grows where it can be seen, and a failed webhook is counted', async () => {
    const consumers = ['audit-writer', 'sequence-matcher', 'follow-up'];
    const pids = stack.pids();
    const expectLag = (consumer, holds) =>
      eventually(async () => expect(holds(await lag(consumer))).toBe(true));
    for (const name of consumers) await expectLag(name, (seconds) => seconds === 0);

    for (const name of consumers) process.kill(pids[name], 'SIGSTOP');
    try {
      const watched = await openAgent(stack, { context: 'watched' });
      await watched.call('sdk.echo');
      await watched.call('sdk.big', { bytes: 1 });
      for (const name of consumers) {
        await expectLag(name, (seconds) => seconds > 0.3);
        process.kill(pids[name], 'SIGCONT');
        await expectLag(name, (seconds) => seconds === 0);
      }
    } finally {
      for (const name of consumers) process.kill(pids[name], 'SIGCONT');
    }

    await eventually(async () =>
      expect(
        await metric(urls.control, 'callward_webhook_deliveries', { webhook: 'siem', state: 'parked' }),
      ).toBe(1),
    );
    expect(await metric(urls['follow-up'], 'callward_webhook_attempts_total', { result: 'failed' })).toBe(1);
  });

  test('the alerts, the dashboard and the manual name only metrics that exist, and the manual names them all', async () => {
    const scraped = (await Promise.all(Object.values(urls).map(scrape))).flat().map(({ name }) => name);
    const named = (file) => [
      ...new Set(readFileSync(file, 'utf8').match(/\b(?:callward|process|nodejs)_[a-z\d_]+/g)),
    ];
    for (const file of ['deploy/monitoring/alerts.yaml', 'deploy/monitoring/dashboard.json']) {
      expect(named(file).length).toBeGreaterThan(10);
      expect(named(file).filter((name) => !scraped.includes(name))).toEqual([]);
    }
    const ours = (names) =>
      new Set(
        names
          .filter((name) => name.startsWith('callward_'))
          .map((name) => name.replace(/_(bucket|sum|count)$/, '')),
      );
    expect(ours(named('docs/operations.md'))).toEqual(ours(scraped));
  });
});
