import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { holdsBucket } from '#state';
import { http, invoke, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { spawnCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { writeConfig } from '../support/folders.ts';
import { race, tally } from '../support/race.ts';
import { serveWith } from '../support/service.ts';
import { startStack } from '../support/stack.ts';
import { sql, withBus } from '../support/stores.ts';

const KEY = 'AKIAIOSFODNN7EXAMPLE';
const server = recordingServer();
const connectors = { t: { ...server.connector, tools: { record: { cost_cents: 1 } } } };
const config = {
  connectors,
  contexts: [
    { name: 'agent', capabilities: [{ tool_pattern: '*' }] },
    { name: 'one-call', capabilities: [{ tool_pattern: '*' }], rate_limit: { calls: 1, per_seconds: 3600 } },
  ],
  policies: [
    {
      name: 'ask',
      is_default: true,
      approvers: 'requester',
      rules: [
        { label: 'ask first', tool_name_glob: 't.record', verdict: 'pending_approval', hint: 'Ask Finance.' },
      ],
    },
  ],
};
const announced = [];
const receiver = createServer((request, response) => {
  void json(request).then(({ text }) => response.end(void announced.push(text)));
});
let stack, urls, patientGateway, patientUrl, agent;

const api = (method, path, body) =>
  http(method, `${stack.controlUrl}/api/workspace/firewall/approvals${path}`, {
    token: stack.adminToken,
    body,
  });
const list = async (state) =>
  (await api('GET', `?session_id=${agent.sessionId}${state ? `&state=${state}` : ''}`)).body.items;
const decide = (id, decision = 'approve') => api('POST', `/${id}/decision`, { decision });
const idOf = (answer) => answer.body.error.details.approval_id;
const hold = async (args) => idOf(await agent.call('t.record', args));
const runsOf = (mark) => server.ran().filter((args) => args.mark === mark).length;
const eventsOf = (type, count) => storedEvents(stack, { session_id: agent.sessionId, type }, count);
const signMany = (count, args) =>
  Promise.all(Array.from({ length: count }, (_, n) => agent.sign('t.record', args(n))));
const inNats = () =>
  withBus(stack, async (bus) =>
    (await (await holdsBucket(bus).kv()).get(`default.${agent.sessionId}`)).json(),
  );

/** Moves the one deadline, in both places that keep it, to a moment ago. */
async function passDeadline() {
  await list();
  const expires_at = Date.now() - 1;
  const holds = (await inNats()).map((one) => ({ ...one, expires_at }));
  await withBus(stack, (bus) => holdsBucket(bus).put(`default.${agent.sessionId}`, JSON.stringify(holds)));
  await sql(stack, 'UPDATE approvals SET expires_at = $1 WHERE session_id = $2', [
    new Date(expires_at),
    agent.sessionId,
  ]);
}

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${receiver.address().port}/`;
  const webhooks = { chat: { url, format: 'slack', events: ['ApprovalRequested'] } };
  stack = await startStack({ config: { ...config, webhooks } });
  const patient = writeConfig({ connectors, approvals: { wait_seconds: 60 } });
  const replicas = await Promise.all([
    stack.serve('gateway'),
    serveWith('gateway', ['--data-dir', stack.dataDir, '--config', patient], {}),
  ]);
  urls = [stack.gatewayUrl, replicas[0].url];
  patientGateway = replicas[1];
  patientUrl = patientGateway.url;
});
beforeEach(async () => {
  agent = await openAgent(stack, { context: 'agent' });
});
afterAll(async () => {
  await patientGateway?.stop();
  await stack?.stop();
  receiver.close();
});

test('200 racing callers share one approval, which lets one call through, with its own arguments only', async () => {
  const args = { mark: 'raced', to: 'mira@example.org' };
  const held = await race(urls, await signMany(200, () => args));
  expect(tally(held)).toEqual({ 2101: 200 });
  const [id, ...others] = new Set(held.map(idOf));
  expect(others).toEqual([]);
  const requests = await eventsOf('ApprovalRequested', 200);
  expect(requests.filter(({ retry }) => !retry)).toMatchObject([
    { approval_id: id, verdict: 'pending_approval' },
  ]);

  expect((await decide(id)).body).toMatchObject({ id, state: 'approved', used: false });
  expect(await hold({ ...args, to: 'other@example.org' })).not.toBe(id);
  const stranger = await openAgent(stack, { context: 'agent' });
  expect((await stranger.call('t.record', args)).code).toBe(2101);

  const retried = await race(urls, await signMany(200, () => ({ to: args.to, mark: args.mark })));
  expect(tally(retried)).toEqual({ 200: 1, 2101: 199 });
  expect(server.ran().filter(({ mark }) => mark === 'raced')).toEqual([args]);
  expect(await list('approved')).toMatchObject([{ id, used: true }]);
  expect(await eventsOf('ToolCallAuthorized')).toMatchObject([
    { approval_id: id, verdict: 'allow', cost_cents: 1 },
  ]);
});

test('a reviewer sees the arguments with secrets masked, and they are kept nowhere once decided', async () => {
  const id = await hold({ to: 'mira@example.org', note: `use ${KEY}`, password: 'hunter2' });
  const [approval] = await list('pending');
  expect(approval).toMatchObject({ id, tool_name: 't.record', rule_label: 'ask first', truncated: false });
  expect(approval.args).toEqual({
    to: 'mira@example.org',
    note: 'use [redacted:aws_access_key]',
    password: '[redacted:custom]',
  });
  expect(Date.parse(approval.expires_at) - Date.parse(approval.created_at)).toBe(15 * 60_000);

  expect((await decide(id, 'reject')).status).toBe(200);
  await eventsOf('ApprovalDecided');
  const kept = [
    await list(),
    await inNats(),
    await sql(stack, 'SELECT * FROM approvals'),
    await sql(stack, 'SELECT body FROM events'),
  ];
  expect(JSON.stringify(kept)).not.toMatch(/mira@|AKIAIOSFODNN7|hunter2/);
});

test('the first decision stands, and a rejected call is refused with 2100', async () => {
  const id = await hold({ mark: 'rejected' });
  expect((await decide(id, 'reject')).status).toBe(200);
  expect((await decide(id)).status).toBe(409);
  expect((await agent.call('t.record', { mark: 'rejected' }, urls[1])).code).toBe(2100);
  expect(await eventsOf('ApprovalDecided')).toMatchObject([
    { approval_id: id, verdict: 'rejected', actor: expect.any(String) },
  ]);

  const raced = await hold({});
  const answers = await Promise.all(
    ['approve', 'reject', 'approve', 'reject'].map((word) => decide(raced, word)),
  );
  expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409, 409, 409]);
  expect([(await decide(crypto.randomUUID())).status, (await decide(id, 'maybe')).status]).toEqual([
    404, 400,
  ]);
});

test('a replayed envelope neither uses an approval nor opens one', async () => {
  const envelope = await agent.sign('t.record', { mark: 'replayed' });
  await decide(idOf(await invoke(urls[0], envelope)));
  expect(tally(await race(urls, Array(4).fill(envelope)))).toEqual({ 1003: 4 });
  const honest = await agent.sign('t.record', { mark: 'replayed' });
  expect((await invoke(urls[0], honest)).status).toBe(200);
  expect(tally(await race(urls, Array(4).fill(honest)))).toEqual({ 1003: 4 });
  expect([runsOf('replayed'), (await list()).length]).toEqual([1, 1]);
});

test('a webhook announces a hold once, however often the agent asks', async () => {
  const [id] = [await hold({}), await hold({}), await hold({})];
  const last = await hold({ last: true });
  await eventually(() => expect(announced.join()).toContain(last));
  expect(announced.filter((text) => text.includes(id))).toHaveLength(1);
});

test('a held call uses up no rate limit', async () => {
  agent = await openAgent(stack, { context: 'one-call' });
  await hold({});
  await decide(await hold({}));
  expect((await agent.call('t.record')).status).toBe(200);
});

test('past the one deadline nothing can be approved or used, and it is recorded as expired', async () => {
  const [unanswered, unused] = [await hold({ n: 1 }), await hold({ n: 2 })];
  await decide(unused);
  await passDeadline();

  expect((await decide(unanswered)).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining('expired'),
  });
  expect((await list('expired')).map(({ id }) => id)).toEqual([unused, unanswered]);
  const decided = await eventsOf('ApprovalDecided', 2);
  expect(decided.map(({ verdict }) => verdict)).toEqual(['approved', 'expired']);
  await eventually(async () => expect((await inNats()).filter(({ review }) => review)).toEqual([]));
  expect([unanswered, unused]).not.toContain(await hold({ n: 2 }));
});

test('an approval expires with its session', async () => {
  const id = await hold({});
  await http('DELETE', `${stack.gatewayUrl}/v1/seal/sessions/${agent.sessionId}`, {
    token: stack.adminToken,
  });
  expect((await decide(id)).status).toBe(409);
  expect(await list()).toMatchObject([{ state: 'expired' }]);
});

test('a session has at most 100 pending approvals', async () => {
  expect(tally(await race(urls, await signMany(120, (n) => ({ n }))))).toEqual({ 2101: 100, 2005: 20 });
  await decide((await list('pending'))[0].id, 'reject');
  expect((await agent.call('t.record')).code).toBe(2101);
});

describe('with wait_seconds', () => {
  const pending = () => eventually(async () => (await list('pending'))[0].id);

  test.each([
    ['approve', 200, ['ApprovalRequested', 'ToolCallReleased', 'ToolCallCompleted']],
    ['reject', 2100, ['ApprovalRequested', 'ToolCallCompleted']],
  ])('the first call gets the answer "%s", and has one decision event', async (decision, code, types) => {
    const waiting = agent.call('t.record', { mark: decision }, patientUrl);
    const [{ call_id, approval_id }] = await eventsOf('ApprovalRequested');
    await decide(approval_id, decision);
    expect(tally([await waiting])).toEqual({ [code]: 1 });
    expect(runsOf(decision)).toBe(code === 200 ? 1 : 0);
    expect((await storedEvents(stack, { call_id }, types.length)).map(({ type }) => type)).toEqual(types);
  });

  test('a call that is halted while it waits does not run, approved or not', async () => {
    const waiting = agent.call('t.record', { mark: 'halted' }, patientUrl);
    const id = await pending();
    const body = { halted: true, session_id: agent.sessionId };
    await http('PUT', `${stack.controlUrl}/api/workspace/halt`, { token: stack.adminToken, body });
    await decide(id);
    expect([(await waiting).code, runsOf('halted')]).toEqual([1006, 0]);
  });

  test('a caller that hangs up leaves the approval to its retry', async () => {
    const hangUp = new AbortController();
    const body = await agent.sign('t.record', { mark: 'gone' });
    const headers = { 'content-type': 'application/json' };
    const waiting = fetch(`${patientUrl}/v1/invoke`, {
      method: 'POST',
      body,
      headers,
      signal: hangUp.signal,
    });
    const id = await pending();
    hangUp.abort();
    await waiting.catch(() => undefined);
    await decide(id);

    // This later call is answered only after the first has had its turn to look.
    const later = agent.call('t.record', {}, patientUrl);
    await decide(await pending());
    await later;
    expect(runsOf('gone')).toBe(0);
    expect((await agent.call('t.record', { mark: 'gone' })).status).toBe(200);
  });

  test('a gateway that stops answers its waiting calls as pending', async () => {
    const waiting = agent.call('t.record', {}, patientUrl);
    const id = await pending();
    await patientGateway.stop();
    expect(idOf(await waiting)).toBe(id);
  });
});

test('callward approvals shows a held call safely, says that it is cut, and approves it', async () => {
  const args = { mark: 'cli', text: 'x'.repeat(100_000), last: '\u202e\u001b[2J' };
  const id = await hold(args);
  const run = async (...words) => {
    const cli = spawnCli(['approvals', ...words, '--data-dir', stack.dataDir]);
    await cli.exited;
    return cli.logs();
  };
  const shown = await run('--session', agent.sessionId);
  for (const part of [id, 'CUT SHORT', 'more characters]', '"last":"\\u202e\\u001b[2J"'])
    expect(shown).toContain(part);
  expect(await run('approve', id)).toContain('approved');
  expect((await agent.call('t.record', args)).status).toBe(200);
});

test("a hold carries its rule's hint and its policy's approvers", async () => {
  const { error } = (await agent.call('t.record', {})).body;
  expect(error).toMatchObject({
    message: expect.stringMatching(/ Ask Finance\. \(rule: "ask first", call_id: [\w-]{36}\)$/),
    details: { hint: 'Ask Finance.' },
  });
  expect(await list()).toMatchObject([{ approvers: 'requester' }]);
});

test('open approvals expire when NATS has lost them', async () => {
  const id = await hold({});
  await list();
  await withBus(stack, (bus) => bus.link.jsm.streams.delete(holdsBucket(bus).stream));
  expect(await eventsOf('ApprovalDecided')).toMatchObject([{ approval_id: id, verdict: 'expired' }]);
  expect(await hold({})).not.toBe(id);
});
