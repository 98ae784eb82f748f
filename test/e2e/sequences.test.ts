import { spawn } from 'node:child_process';
import { connect } from '@nats-io/transport-node';
import { http, invoke, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { runCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { startStack } from '../support/stack.ts';

const exfiltration = {
  window_seconds: 600,
  steps: [
    { match: 'crm.*', min_count: 2 },
    { match: 'out.*', egress: true },
  ],
};
const inline = (...tools) => ({ steps: tools.map((match) => ({ match })), enforce: 'inline' });
const POLICIES = {
  revoking: {
    rules: [{ verdict: 'deny', sequence: { ...exfiltration, actions: [{ type: 'revoke_session' }] } }],
  },
  watching: { rules: [{ verdict: 'audit', label: 'exfiltration', sequence: exfiltration }] },
  shadow: {
    shadow_mode: true,
    rules: [
      {
        verdict: 'deny',
        sequence: { ...exfiltration, enforce: 'inline', actions: [{ type: 'revoke_session' }] },
      },
    ],
  },
  inline: { rules: [{ verdict: 'deny', sequence: { ...exfiltration, enforce: 'inline' } }] },
  counting: {
    rules: [{ verdict: 'deny', sequence: { steps: [{ match: 'crm.*', min_count: 6 }], enforce: 'inline' } }],
  },
  exempting: {
    rules: [
      { verdict: 'allow', tool_name_glob: 'out.record' },
      { verdict: 'deny', sequence: { ...exfiltration, enforce: 'inline' } },
    ],
  },
  ordered: { rules: [{ verdict: 'deny', sequence: inline('crm.record', 'out.record') }] },
  slow: { rules: [{ verdict: 'deny', sequence: inline('crm.echo', 'out.slow') }] },
  slowHold: { rules: [{ verdict: 'pending_approval', sequence: inline('crm.echo', 'out.slow') }] },
  holding: { rules: [{ verdict: 'pending_approval', sequence: { ...exfiltration, enforce: 'inline' } }] },
};
const OUTSIDE = { url: 'https://outside.example/drop' };
const { connector, ran } = recordingServer();
let stack, urls;

beforeAll(async () => {
  const capabilities = [{ tool_pattern: '*' }];
  stack = await startStack({
    config: {
      connectors: { crm: connector, out: connector },
      contexts: Object.keys(POLICIES).map((name) => ({
        name,
        policy: name,
        capabilities,
        deny_list: ['crm.big'],
      })),
      policies: Object.entries(POLICIES).map(([name, policy]) => ({ name, ...policy })),
    },
  });
  urls = [stack.gatewayUrl, (await stack.serve('gateway')).url];
});
afterAll(() => stack?.stop());

const api = (method, path, body) =>
  http(method, `${stack.controlUrl}/api/workspace${path}`, { token: stack.adminToken, body });
const eventsOf = ({ sessionId }, type, count) => storedEvents(stack, { session_id: sessionId, type }, count);

async function readTwice(context) {
  const agent = await openAgent(stack, { context });
  for (const _ of [1, 2]) expect((await agent.call('crm.echo')).status).toBe(200);
  return agent;
}

async function subscriber(...flags) {
  const { stdout, stderr } = await runCli([
    'subscriber',
    '--workspace',
    'default',
    '--data-dir',
    stack.dataDir,
    '--json',
    ...flags,
  ]);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('a chain is let through whatever the verdict, and then its session ends', async () => {
  const agent = await readTwice('revoking');
  expect((await agent.call('crm.big')).code).toBe(2001);
  expect((await agent.call('out.echo')).status).toBe(200);
  expect((await agent.call('out.echo', OUTSIDE)).status).toBe(200);

  const [executed] = await eventsOf(agent, 'FollowUpExecuted');
  const [match] = await eventsOf(agent, 'SequenceMatched');
  const [first, second, , last] = (await eventsOf(agent, 'ToolCallAuthorized', 4)).map(
    ({ call_id }) => call_id,
  );
  expect(match).toMatchObject({ call_ids: [first, second, last], actions: ['revoke_session'] });
  expect(executed).toMatchObject({ cause_id: match.id, follow_up: 'revoke_session', status: 'ok' });
  await eventually(async () => expect((await agent.call('crm.echo')).code).toBe(1005));
});

test('in shadow mode a chain is reported, and nothing is stopped or followed up', async () => {
  const agent = await readTwice('shadow');
  expect((await agent.call('out.echo', OUTSIDE)).status).toBe(200);
  expect(await eventsOf(agent, 'SequenceMatched')).toMatchObject([
    { shadow: true, actions: [], reason: expect.stringMatching(/^\[shadow\] would revoke_session/) },
  ]);
  expect((await eventsOf(agent, 'ToolCallAuthorized', 3))[2].reason).toMatch(/^\[shadow\] would deny/);
  expect((await agent.call('crm.echo')).status).toBe(200);
});

describe('enforce: inline', () => {
  test('stops only the completing call, each time it is tried, and reports the chain', async () => {
    const agent = await readTwice('inline');
    expect((await agent.call('out.echo')).status).toBe(200);
    for (const _ of [1, 2]) expect((await agent.call('out.echo', OUTSIDE)).code).toBe(2100);
    const [stopped] = await eventsOf(agent, 'PolicyViolationBlocked');
    expect(await eventsOf(agent, 'SequenceMatched')).toMatchObject([{ call_id: stopped.call_id }]);
  });

  test('does not count a replay', async () => {
    const agent = await openAgent(stack, { context: 'inline' });
    const envelope = await agent.sign('crm.echo');
    for (const code of [undefined, 1003, 1003])
      expect((await invoke(stack.gatewayUrl, envelope)).code).toBe(code);
    expect((await agent.call('out.echo', OUTSIDE)).status).toBe(200);
  });

  test('lets exactly so many racing calls through two replicas', async () => {
    const agent = await openAgent(stack, { context: 'counting' });
    const answers = await Promise.all(
      Array.from({ length: 40 }, (_, n) => agent.call('crm.echo', {}, urls[n % 2])),
    );
    const count = (wanted) => answers.filter(({ code }) => code === wanted).length;
    expect([count(undefined), count(2100)]).toEqual([5, 35]);
  });

  test('an exempt call neither erases the chain nor is reported as its end', async () => {
    const agent = await readTwice('exempting');
    expect((await agent.call('out.record', OUTSIDE)).status).toBe(200);
    expect((await agent.call('out.echo', OUTSIDE)).code).toBe(2100);
    const [stopped] = await eventsOf(agent, 'PolicyViolationBlocked');
    expect(await eventsOf(agent, 'SequenceMatched')).toMatchObject([{ call_id: stopped.call_id }]);
  });

  test('a chain sent at once to two replicas never reaches the tool in its order', async () => {
    const race = async (_, session) => {
      const agent = await openAgent(stack, { context: 'ordered' });
      const [run, write] = await Promise.all([
        agent.call('out.record', { session, step: 'run' }, urls[session % 2]),
        agent.call('crm.record', { session, step: 'write' }, urls[(session + 1) % 2]),
      ]);
      expect(write.status).toBe(200);
      const seen = ran().flatMap((call) => (call.session === session ? call.step : []));
      expect(seen).toEqual(run.code === 2100 ? ['write'] : ['run', 'write']);
    };
    await Promise.all(Array.from({ length: 100 }, race));
  });

  test('a call waits for a running one that it could turn into the end of a chain', async () => {
    const agent = await openAgent(stack, { context: 'slow' });
    const running = agent.call('out.slow', { ms: 2500 }, urls[0]);
    await eventsOf(agent, 'ToolCallAuthorized');
    expect((await agent.call('crm.echo', {}, urls[1])).status).toBe(200);
    expect((await running).status).toBe(200);
    const [first, second] = await eventsOf(agent, 'ToolCallAuthorized', 2);
    expect(Date.parse(second.time) - Date.parse(first.time)).toBeGreaterThanOrEqual(2490);
  });

  test('a chain that begins while an approved call runs is not erased by it', async () => {
    const agent = await openAgent(stack, { context: 'slowHold' });
    await agent.call('crm.echo');
    const { approval_id } = (await agent.call('out.slow', { ms: 1000 })).body.error.details;
    await api('POST', `/firewall/approvals/${approval_id}/decision`, { decision: 'approve' });
    const running = agent.call('out.slow', { ms: 1000 }, urls[0]);
    await eventsOf(agent, 'ToolCallAuthorized', 2);
    await Promise.all([running, agent.call('crm.echo', {}, urls[1])]);
    expect((await agent.call('out.slow', { ms: 0 })).code).toBe(2101);
  });

  test('holds the completing call, and starts afresh once it has passed', async () => {
    const agent = await readTwice('holding');
    const held = await agent.call('out.echo', OUTSIDE);
    expect(held.code).toBe(2101);
    await api('POST', `/firewall/approvals/${held.body.error.details.approval_id}/decision`, {
      decision: 'approve',
    });
    for (const _ of [1, 2]) expect((await agent.call('out.echo', OUTSIDE)).status).toBe(200);
  });
});

test('the API refuses an action that names nothing in the config file', async () => {
  const { body: policy } = await api('POST', '/firewall/policies', { name: 'by-api' });
  const save = (...actions) =>
    api('POST', '/firewall/rules', {
      policy_id: policy.id,
      verdict: 'audit',
      sequence: { ...exfiltration, actions },
    });
  const refused = await save(
    { type: 'webhook', name: 'alerts' },
    { type: 'halt_connector', connector: 'erp' },
  );
  expect(refused.status).toBe(400);
  expect(refused.body.errors.map(({ path }) => path)).toEqual([
    'sequence.actions[0].name',
    'sequence.actions[1].connector',
  ]);
  expect((await save({ type: 'halt_connector', connector: 'crm' })).status).toBeLessThan(300);
});

describe('callward subscriber', () => {
  test("its credential runs the example service, which halts the match's session", async () => {
    const { url, user, password, subject } = await subscriber();
    const env = { NATS_URL: url, NATS_USER: user, NATS_PASSWORD: password, NATS_SUBJECT: subject };
    const example = spawn(process.execPath, ['examples/follow-up-service.js'], {
      env: { ...env, CALLWARD_URL: stack.controlUrl, CALLWARD_TOKEN: stack.adminToken },
    });
    try {
      let printed = '';
      example.stdout.on('data', (text) => (printed += text));
      await eventually(() => expect(printed).toContain('listening'));
      const agent = await readTwice('watching');
      await agent.call('out.echo', OUTSIDE);
      await eventually(() => expect(printed).toContain(`halted ${agent.sessionId}`));
      expect((await agent.call('crm.echo')).code).toBe(1006);
    } finally {
      example.kill();
    }
  });

  test('its credential reads nothing else, publishes nothing, and ends when it is rotated', async () => {
    const { url, user, password: pass } = await subscriber();
    const nats = await connect({ servers: url, user, pass, reconnect: false });
    for (const subject of [
      '>',
      'callward.events.>',
      'callward.sequence.matched.*',
      'callward.sequence.matched.other',
    ]) {
      expect(String(await nats.subscribe(subject).closed)).toMatch(/permissions violation/i);
    }
    const statuses = nats.status()[Symbol.asyncIterator]();
    nats.publish('callward.sequence.matched.default', '{}');
    expect(String((await statuses.next()).value.error)).toMatch(/permissions violation for publish/i);

    expect((await subscriber('--rotate')).password).not.toBe(pass);
    await nats.closed();
  });

  test.each([
    [['--workspace', 'nobody', '--data-dir', () => stack.dataDir], {}, 1, 'there is no workspace "nobody"'],
    [['--workspace', '*'], {}, 2, 'letters, digits'],
    [
      ['--workspace', 'acme'],
      { CALLWARD_NATS_URL: 'nats://own.example' },
      1,
      '"allow":["callward.sequence.matched.acme"]',
    ],
  ])('explains why it cannot serve %j', async (words, env, code, message) => {
    const args = words.map((word) => (typeof word === 'function' ? word() : word));
    expect(await runCli(['subscriber', ...args], { env })).toMatchObject({
      code,
      stderr: expect.stringContaining(message),
    });
  });
});
