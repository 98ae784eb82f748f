import { setTimeout as sleep } from 'node:timers/promises';
import { Bucket } from '#bus';
import { invoke, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { race, tally } from '../support/race.ts';
import { startStack } from '../support/stack.ts';
import { sql, withBus } from '../support/stores.ts';

const server = recordingServer();
const hourly = (calls, per) => ({ calls, per_seconds: 3600, per });
const context = (name, fields, capability) => ({
  name,
  capabilities: [{ tool_pattern: 't.record', ...capability }, { tool_pattern: 't.*' }],
  ...fields,
});
const cap = (cents, fields) => ({ verdict: 'cap_cost', cap_cost_cents: cents, ...fields });
const config = {
  connectors: {
    narrow: { ...server.connector, max_in_flight: 1, tools: { '*': { cost_cents: 1 } } },
    t: { ...server.connector, tools: { record: { cost_cents: 0.1 }, slow: { cost_cents: 5 } } },
  },
  contexts: [
    context('open'),
    context('rated', {}, { rate_limit: hourly(37) }),
    context('by-subject', { rate_limit: hourly(3, 'subject') }),
    context('by-workspace', { rate_limit: hourly(25, 'workspace') }),
    context('both', { rate_limit: hourly(3) }, { rate_limit: hourly(1) }),
    context('sliding', { rate_limit: { calls: 2, per_seconds: 3 } }),
    context('capped', { policy: 'capped' }),
    context('rated-capped', { policy: 'capped', rate_limit: hourly(3) }),
    { name: 'narrow', policy: 'capped', rate_limit: hourly(3), capabilities: [{ tool_pattern: '*' }] },
    context('shadow', { policy: 'shadow' }),
  ],
  policies: [
    { name: 'capped', rules: [cap(1000), cap(3, { label: 'budget' })] },
    { name: 'shadow', shadow_mode: true, rules: [cap(0.1)] },
  ],
};
let stack, urls;

const open = (name, options) => openAgent(stack, { context: name, ...options });
const runsOf = (mark) => server.ran().filter((args) => args.mark === mark).length;
const signMany = (count, sign) => Promise.all(Array.from({ length: count }, (_, n) => sign(n)));

/** One after another, on the replicas in turn. */
async function codesOf(agent, ...tools) {
  const codes = [];
  for (const [n, tool] of tools.entries())
    codes.push((await agent.call(`t.${tool}`, { ms: 1 }, urls[n % 2])).code ?? 200);
  return codes;
}

beforeAll(async () => {
  stack = await startStack({ config });
  urls = [stack.gatewayUrl, (await stack.serve('gateway')).url];
  await codesOf(await open('open'), 'echo', 'echo');
});
afterAll(() => stack?.stop());

describe('a rate limit', () => {
  test('of 37 admits exactly 37 of 200 racing callers, and tells the others how long to wait', async () => {
    const agent = await open('rated');
    const answers = await race(urls, await signMany(200, () => agent.sign('t.record', { mark: 'rated' })));
    expect(tally(answers)).toEqual({ 200: 37, 2005: 163 });
    expect(runsOf('rated')).toBe(37);

    const refused = answers.find(({ code }) => code);
    expect(refused.status).toBe(429);
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(3500);
    expect(Number(refused.headers.get('retry-after'))).toBeLessThanOrEqual(3600);
    expect(await codesOf(agent, 'echo')).toEqual([200]);
    expect(await codesOf(await open('rated'), 'record')).toEqual([200]);
  });

  test('per workspace is shared by all sessions', async () => {
    const agents = await signMany(4, (n) => open('by-workspace', { sub: `user-${n}` }));
    const answers = await race(urls, await signMany(200, (n) => agents[n % 4].sign('t.echo')));
    expect(tally(answers)).toEqual({ 200: 25, 2005: 175 });
  });

  test('per subject is shared by the sessions of one subject, whatever its name holds', async () => {
    const [first, second, other] = await Promise.all(
      ['a. *>', 'a. *>', 'b'].map((sub) => open('by-subject', { sub })),
    );
    expect(await codesOf(first, 'echo', 'echo')).toEqual([200, 200]);
    expect(await codesOf(second, 'echo', 'echo')).toEqual([200, 2005]);
    expect(await codesOf(other, 'echo')).toEqual([200]);
  });

  test('slides: a slot is free when its own call has left the window', async () => {
    const agent = await open('sliding');
    const admit = async () => {
      let sentAt;
      await eventually(async () => {
        sentAt = Date.now();
        expect((await agent.call('t.echo')).status).toBe(200);
      });
      return { sentAt, answeredAt: Date.now() };
    };
    const first = await admit();
    await sleep(1500);
    const [second, third, fourth] = [await admit(), await admit(), await admit()];
    expect(third.answeredAt - first.sentAt).toBeGreaterThanOrEqual(3000);
    expect(fourth.answeredAt - second.sentAt).toBeGreaterThanOrEqual(3000);
  });

  test('is not used up by calls that another limit or a cap refuses', async () => {
    const twice = await codesOf(await open('both'), 'record', 'record', 'record', 'echo', 'echo', 'echo');
    expect(twice).toEqual([200, 2005, 2005, 200, 200, 2005]);
    const capped = await codesOf(
      await open('rated-capped'),
      'slow',
      'slow',
      'slow',
      'echo',
      'echo',
      'echo',
      'echo',
    );
    expect(capped).toEqual([2102, 2102, 2102, 200, 200, 200, 2005]);
  });

  test('is used once by an envelope that is sent 200 times', async () => {
    const agent = await open('rated-capped');
    const envelope = await agent.sign('t.record', { mark: 'replayed' });
    expect(tally(await race(urls, Array(200).fill(envelope)))).toEqual({ 200: 1, 1003: 199 });
    expect(runsOf('replayed')).toBe(1);
    expect(await codesOf(agent, 'echo', 'echo', 'echo')).toEqual([200, 200, 2005]);
  });
});

test('a call that its connector had no room for uses up neither slots nor spend', async () => {
  const agent = await open('narrow');
  const answers = await race([urls[0]], await signMany(20, () => agent.sign('narrow.slow', { ms: 300 })));
  let admitted = tally(answers)[200];
  while ((await agent.call('narrow.echo')).status === 200) admitted++;
  expect(admitted).toBe(3);
});

describe('a cost cap', () => {
  test('of 3 cents admits exactly 30 of 200 racing calls at 0.1 each', async () => {
    const agent = await open('capped');
    const answers = await race(urls, await signMany(200, () => agent.sign('t.record', { mark: 'capped' })));
    expect(tally(answers)).toEqual({ 200: 30, 2102: 170 });
    expect(runsOf('capped')).toBe(30);
    expect(await codesOf(agent, 'echo', 'echo')).toEqual([200, 200]);

    const of = (type, count) =>
      storedEvents(stack, { session_id: agent.sessionId, tool_name: 't.record', type }, count);
    expect((await of('ToolCallAuthorized', 30)).map((event) => event.cost_cents)).toEqual(
      Array(30).fill(0.1),
    );
    const [blocked] = await of('PolicyViolationBlocked', 170);
    expect(blocked).toMatchObject({ code: 2102, verdict: 'deny', rule_label: 'budget' });
    expect(blocked.cost_cents).toBeUndefined();
  });

  test('in shadow mode only says what it would do', async () => {
    const agent = await open('shadow');
    expect(await codesOf(agent, 'record', 'record')).toEqual([200, 200]);
    const events = await storedEvents(stack, { session_id: agent.sessionId, type: 'ToolCallAuthorized' }, 2);
    expect(events.map(({ reason }) => reason.startsWith('[shadow] would cap_cost'))).toEqual([false, true]);
  });

  test('still holds when NATS has lost the sum, which leaves out what a replay gave back', async () => {
    const agent = await open('capped');
    const envelopes = await signMany(28, () => agent.sign('t.record'));
    expect(tally(await race(urls, envelopes))).toEqual({ 200: 28 });
    expect(tally(await race(urls.toReversed(), envelopes))).not.toHaveProperty('200');
    expect(await codesOf(agent, 'record')).toEqual([200]);
    await withBus(stack, ({ link }) => link.jsm.streams.delete('KV_callward_spend'));

    await eventually(async () => expect(await codesOf(agent, 'echo')).toEqual([200]));
    expect(await codesOf(agent, 'record', 'record', 'record')).toEqual([200, 2102, 2102]);
  });

  test("a session's spend leaves NATS once the session has ended", async () => {
    const [ended, running] = [await open('capped'), await open('capped')];
    for (const agent of [ended, running]) await codesOf(agent, 'record');
    await fetch(`${stack.gatewayUrl}/v1/seal/sessions/${ended.sessionId}`, {
      method: 'DELETE',
      headers: { authorization: `Bearer ${stack.adminToken}` },
    });
    await stack.serve('gateway');
    await withBus(stack, (bus) =>
      eventually(async () => {
        const keys = await new Bucket(bus, 'callward_spend').keys();
        expect([ended, running].map(({ sessionId }) => keys.includes(`default.${sessionId}`))).toEqual([
          false,
          true,
        ]);
      }),
    );
  });
});

test('a session that is refused 1,000 times in 10 s gets 2005, counted and not stored one by one', async () => {
  const agent = await open('open');
  const bystander = await open('open');
  const envelopes = await signMany(1000, () => agent.sign('none.tool'));
  const turnedAway = await agent.sign('t.record', { mark: 'flood' });
  let refused = 0;
  // A slow machine may need more than one window to get there.
  await eventually(async () => {
    while (refused < 1000) refused += (await race([urls[0]], envelopes.splice(0, 100))).length;
    const more = tally(await race([urls[0]], await signMany(50, () => agent.sign('none.tool'))));
    refused += 50;
    expect(more).toHaveProperty('2005');
  });
  expect((await invoke(urls[0], turnedAway)).code).toBe(2005);
  expect((await invoke(urls[1], turnedAway)).code).toBe(1003);
  expect(await codesOf(bystander, 'echo')).toEqual([200]);

  const counts = `SELECT count(*)::int AS stored, sum(coalesce((body::json->>'count')::int, 1))::int AS calls
    FROM events WHERE session_id = $1 AND type = 'PolicyViolationBlocked'`;
  await eventually(async () => {
    const [{ stored, calls }] = await sql(stack, counts, [agent.sessionId]);
    expect(calls).toBe(refused + 1);
    expect(stored).toBeLessThan(calls);
  });
  expect(await codesOf(agent, 'echo')).toEqual([200]);
});
