import { http, mockServer, openAgent, storedEvents } from '../../support/agent.ts';
import { runCli } from '../../support/cli.ts';
import { newWorkspace, ok, operatorApi } from '../../support/operator.ts';
import { startStack } from '../../support/stack.ts';
import { sql } from '../../support/stores.ts';

let stack, api;

beforeAll(async () => {
  const rules = [{ label: 'no raw', tool_name_glob: 'mock.raw', verdict: 'deny' }];
  stack = await startStack({
    config: {
      connectors: { mock: mockServer },
      contexts: [{ name: 'agent', deny_list: ['mock.denied'], capabilities: [{ tool_pattern: '*' }] }],
      policies: [{ name: 'main', is_default: true, rules }],
    },
  });
  api = operatorApi(stack);
});
afterAll(() => stack?.stop());

const redeem = (code) => http('POST', `${stack.controlUrl}/api/sign-in`, { body: { code } });
const newCode = async (as = api) => (await ok(as('POST', '/sign-in'))).code;
const signedIn = async (as = api) => operatorApi(stack, (await ok(redeem(await newCode(as)))).token);
const statusOf = async (request) => (await request).status;

test('the page comes with a policy that allows no inline code and no other origin', async () => {
  const { status, headers } = await fetch(stack.controlUrl);
  expect(status).toBe(200);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|http|\*/);
});

describe('a sign-in link', () => {
  test('is redeemed by one of many, and its code is no credential', async () => {
    const { stdout } = await runCli(['console', '--data-dir', stack.dataDir]);
    const code = stdout.trim().replace(`${stack.controlUrl}/#code=`, '');
    expect(await statusOf(operatorApi(stack, code)('GET', '/me'))).toBe(401);
    const answers = await Promise.all(Array.from({ length: 8 }, () => redeem(code)));
    const winners = answers.filter(({ status }) => status === 200);
    expect(winners).toHaveLength(1);
    expect(await statusOf(redeem(winners[0].body.token))).toBe(401);
  });

  test('acts as its key, but makes neither links nor workspaces, and ends at sign-out', async () => {
    const as = await signedIn();
    expect(await ok(as('GET', '/me'))).toEqual({ name: 'admin', workspace: 'default', role: 'admin' });
    expect(await statusOf(as('POST', '/sign-in'))).toBe(403);
    expect(await statusOf(as('POST', 's', { name: 'more' }))).toBe(403);
    await ok(as('DELETE', '/sign-in'));
    expect(await statusOf(as('GET', '/me'))).toBe(401);
  });

  test('ends with its key, and when its time is up', async () => {
    const key = await ok(api('POST', '/keys', { name: 'viewer', role: 'member' }));
    const member = await signedIn(operatorApi(stack, key.token));
    expect(await statusOf(member('GET', '/keys'))).toBe(403);
    await ok(api('DELETE', `/keys/${key.id}`));
    expect(await statusOf(member('GET', '/me'))).toBe(401);

    const [code, as] = [await newCode(), await signedIn()];
    await sql(stack, "UPDATE sign_ins SET expires_at = now() - interval '1 second'");
    expect([await statusOf(redeem(code)), await statusOf(as('GET', '/me'))]).toEqual([401, 401]);
  });
});

test('the overview counts each decision once, whoever asks and however often', async () => {
  const agent = await openAgent(stack, { context: 'agent' });
  for (const round of [1, 2]) {
    for (const tool of ['mock.raw', 'mock.raw', 'mock.denied']) await agent.call(tool);
    await storedEvents(stack, { type: 'PolicyViolationBlocked' }, 3 * round);
    const ranges = ['hour', 'day', 'week'].map((range) => ok(api('GET', `/overview?range=${range}`)));
    for (const { calls, refused_tools, rules, uncounted } of await Promise.all(ranges)) {
      expect(calls.flatMap(({ verdict, count }) => Array(count).fill(verdict))).toEqual(
        Array(3 * round).fill('deny'),
      );
      expect(refused_tools).toEqual([
        { tool_name: 'mock.raw', count: 2 * round },
        { tool_name: 'mock.denied', count: round },
      ]);
      expect([rules, uncounted]).toEqual([
        [{ id: expect.any(Number), label: 'no raw', count: 2 * round }],
        0,
      ]);
    }
  }
  expect((await ok((await newWorkspace(stack)).api('GET', '/overview'))).calls).toEqual([]);
});

test('a session is listed and revoked in its own workspace alone', async () => {
  const agent = await openAgent(stack, { context: 'agent', sessionId: 'listed' });
  const other = await newWorkspace(stack);
  expect((await ok(other.api('GET', '/sessions'))).items).toEqual([]);
  expect(await statusOf(other.api('DELETE', '/sessions/listed'))).toBe(404);
  expect((await ok(api('GET', '/sessions'))).items[0]).toMatchObject({
    id: 'listed',
    security_context: 'agent',
  });
  await ok(api('DELETE', '/sessions/listed'));
  expect((await agent.call('mock.raw')).code).toBe(1005);
  expect(await ok(api('GET', '/sessions/listed'))).toMatchObject({
    status: 'revoked',
    revoked_at: expect.any(String),
  });
  expect(await statusOf(other.api('GET', '/sessions/listed'))).toBe(404);
  expect((await ok(other.api('GET', '/sessions?status=any'))).items).toEqual([]);
});

test('sessions are searched by any part of their id or subject, ended ones too', async () => {
  await openAgent(stack, { context: 'agent', sessionId: 'sought-live', sub: 'Ada 100%' });
  await openAgent(stack, { context: 'agent', sessionId: 'sought-revoked' });
  await ok(api('DELETE', '/sessions/sought-revoked'));
  const found = async (query) => (await ok(api('GET', `/sessions?${query}`))).items.map(({ id }) => id);
  expect(await found('search=OUGHT')).toEqual(['sought-live']);
  expect(await found('search=ought&status=any')).toEqual(['sought-revoked', 'sought-live']);
  expect(await found('search=ought&status=revoked')).toEqual(['sought-revoked']);
  expect(await found('search=ought&status=expired')).toEqual([]);
  expect(await found('search=%25&status=any')).toEqual(['sought-live']);
});
