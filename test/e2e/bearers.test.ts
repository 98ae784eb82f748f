import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CallwardClient, generateKeyPair, openSession } from '#client';
import { OAUTH_SESSION_MS, oauthCallerId, oauthSessionId } from '#seal';
import { http, invoke, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { startIssuer } from '../support/issuer.ts';
import { ok, operatorApi } from '../support/operator.ts';
import { startStack } from '../support/stack.ts';
import { sql } from '../support/stores.ts';

const OWN_URL = 'https://gateway.example';
let stack, replica, idp, api;

beforeAll(async () => {
  idp = await startIssuer();
  const contexts = [
    { context: 'wide', scope: 'tools', claims: { groups: 'ops' } },
    { context: 'narrow', scope: 'tools' },
  ];
  stack = await startStack({
    config: {
      connectors: { t: recordingServer().connector },
      contexts: [
        { name: 'wide', capabilities: [{ tool_pattern: 't.*' }] },
        { name: 'narrow', capabilities: [{ tool_pattern: 't.echo' }] },
      ],
      oauth: { url: OWN_URL, issuers: [{ issuer: idp.url, contexts }] },
    },
  });
  replica = await stack.serve('gateway');
  api = operatorApi(stack);
});
afterAll(async () => {
  idp?.stop();
  await stack?.stop();
});

const sessions = (method, path = '', body, token = stack.adminToken) =>
  http(method, `${stack.gatewayUrl}/v1/seal/sessions${path}`, { body, token });
const daysFromNow = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

const mcp = (token, name, url = stack.gatewayUrl) =>
  http('POST', `${url}/mcp`, {
    token,
    headers: { accept: 'application/json, text/event-stream' },
    body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: {} } },
  });

/** `ok`, or the code of the refusal. */
async function call(token, name = 't.echo', url) {
  const { body } = await mcp(token, name, url);
  if (body.error) return body.error.code;
  return body.result._meta?.['callward/error']?.code ?? 'ok';
}

describe('a bearer session', () => {
  test('works on every replica until it is revoked, and only its hash is kept', async () => {
    const { token, sessionId } = await openBearer(stack, 'narrow', { expires_at: daysFromNow(89) });
    expect([await call(token, 't.echo', replica.url), await call(token, 't.record')]).toEqual(['ok', 2006]);
    await storedEvents(stack, { session_id: sessionId }, 4);
    const kept = ['events', 'sessions'].map((name) => sql(stack, `SELECT t::text FROM ${name} t`));
    expect(JSON.stringify(await Promise.all(kept))).not.toContain(token.slice(-43));
    await ok(sessions('DELETE', `/${sessionId}`));
    expect([await call(token), await call(token, 't.echo', replica.url)]).toEqual([1005, 1005]);
  });

  test('lasts at most 90 days, and has no key', async () => {
    const open = (fields) => sessions('POST', '', { auth: 'bearer', security_context: 'wide', ...fields });
    expect((await open({ expires_at: daysFromNow(91) })).status).toBe(400);
    expect((await open({ public_key: (await generateKeyPair()).publicKey })).status).toBe(400);
  });

  test('no other credential stands in for its token, nor its token for another', async () => {
    const { token, sessionId } = await openBearer(stack, 'wide');
    const signed = await openAgent(stack, { context: 'wide' });
    expect([
      await call(signed.securityToken),
      await call(stack.adminToken),
      await call(token.slice(0, -43) + 'A'.repeat(43)),
      await call(token.replace(sessionId, signed.sessionId)),
    ]).toEqual([1004, 1004, 1005, 1005]);
    expect((await sessions('GET', '', undefined, token)).status).toBe(401);
    const envelope = (await signed.sign('t.echo')).replace(signed.securityToken, token);
    expect((await invoke(stack.gatewayUrl, envelope)).code).toBe(1004);
  });
});

describe('an OAuth caller', () => {
  const tokenOf = (sub, claims) =>
    idp.sign({ sub, aud: `${OWN_URL}/mcp`, scope: 'openid tools', jti: crypto.randomUUID(), ...claims });
  const sessionsOf = async (sub) =>
    (await ok(sessions('GET', '?limit=1000'))).items.filter((item) => item.sub === sub);

  /** A session that ended a day ago, as only time could otherwise make one. */
  async function pastSession(sub, revokedAt = null) {
    const caller = oauthCallerId({ issuer: idp.url, sub });
    const id = oauthSessionId(caller, Date.now() - 2 * OAUTH_SESSION_MS);
    await sql(
      stack,
      `INSERT INTO sessions (workspace, id, context, sub, wid, auth, opened_by, created_at, expires_at, revoked_at)
       VALUES ('default', $1, 'narrow', $2, 'w', 'oauth', $3, $4, $5, $6)`,
      [id, sub, caller, daysFromNow(-2), daysFromNow(-1), revokedAt],
    );
    return id;
  }

  test('is told where to get a token', async () => {
    const { status, headers } = await mcp(undefined, 't.echo');
    const path = '/.well-known/oauth-protected-resource/mcp';
    expect([status, headers.get('www-authenticate')]).toEqual([
      401,
      `Bearer resource_metadata="${OWN_URL}${path}"`,
    ]);
    expect(await ok(http('GET', stack.gatewayUrl + path))).toMatchObject({
      resource: `${OWN_URL}/mcp`,
      authorization_servers: [idp.url],
      scopes_supported: ['tools'],
    });
  });

  test('has one session, however many tokens and replicas race to open it', async () => {
    const urls = [stack.gatewayUrl, replica.url];
    const racers = Array.from({ length: 12 }, async (_, n) =>
      call(await tokenOf('ann'), 't.echo', urls[n % 2]),
    );
    expect(new Set(await Promise.all(racers))).toEqual(new Set(['ok']));
    expect(await sessionsOf('ann')).toMatchObject([{ auth: 'oauth', security_context: 'narrow' }]);
  });

  test("gets the context of each call's own token", async () => {
    const [wide, narrow] = [await tokenOf('bo', { groups: ['dev', 'ops'] }), await tokenOf('bo')];
    expect([
      await call(wide, 't.record'),
      await call(narrow, 't.record'),
      await call(wide, 't.record'),
    ]).toEqual(['ok', 2006, 'ok']);
    const [blocked] = await storedEvents(stack, { sub: 'bo', type: 'PolicyViolationBlocked' });
    expect(blocked.scp).toBe('narrow');
  });

  test.each([
    ['for another audience', { aud: 'https://other.example' }, 1004],
    ['without a scope that grants a context', { scope: 'toolshed' }, 1004],
    ['bound to a key', { cnf: { jkt: 'x' } }, 1004],
    ['that has expired', { exp: 1 }, 1003],
  ])('with a token %s gets no session', async (_, claims, code) => {
    expect(await call(await tokenOf('nobody', claims))).toBe(code);
    expect(await sessionsOf('nobody')).toEqual([]);
  });

  test('escapes neither a halt nor a revocation with a new token', async () => {
    await call(await tokenOf('cy'));
    const [{ id }] = await sessionsOf('cy');
    await ok(api('PUT', '/halt', { halted: true, session_id: id }));
    expect(await call(await tokenOf('cy'), 't.echo', replica.url)).toBe(1006);
    await ok(api('PUT', '/halt', { halted: false, session_id: id }));
    expect(await call(await tokenOf('cy'))).toBe('ok');
    await ok(sessions('DELETE', `/${id}`));
    expect([await call(await tokenOf('cy')), await call(await tokenOf('cy'), 't.echo', replica.url)]).toEqual(
      [1005, 1005],
    );
  });

  test("a halt passes to the next day's session, and a revocation holds for a day", async () => {
    await ok(api('PUT', '/halt', { halted: true, session_id: await pastSession('di') }));
    await pastSession('ed', daysFromNow(-0.9));
    await pastSession('flo', daysFromNow(-1.1));
    const answers = ['di', 'ed', 'flo'].map(async (sub) => call(await tokenOf(sub)));
    expect(await Promise.all(answers)).toEqual([1006, 1005, 'ok']);
  });

  test('cannot have its session opened by an operator', async () => {
    const session_id = oauthSessionId(oauthCallerId({ issuer: idp.url, sub: 'gus' }), Date.now());
    expect(
      (await sessions('POST', '', { auth: 'bearer', security_context: 'wide', session_id })).status,
    ).toBe(400);
  });
});

describe('a launcher key', () => {
  const newLauncher = async () => {
    const { token } = await ok(
      api('POST', '/keys', { name: `ci-${crypto.randomUUID()}`, role: 'launcher', contexts: ['narrow'] }),
    );
    return { url: stack.gatewayUrl, token };
  };

  test('opens sessions and makes tickets in its own contexts only', async () => {
    const launcher = await newLauncher();
    const ticket = (security_context) =>
      http('POST', `${launcher.url}/v1/seal/tickets`, { token: launcher.token, body: { security_context } });
    expect([(await ticket('narrow')).status, (await ticket('wide')).status]).toEqual([201, 403]);
    await expect(openSession(launcher, { context: 'wide' })).rejects.toMatchObject({ code: 403 });
    const options = { context: 'narrow', launcherOnly: true };
    await openSession(launcher, options);
    await expect(openSession({ ...launcher, token: stack.adminToken }, options)).rejects.toMatchObject({
      code: 403,
    });
  });

  test('sees and ends only the sessions that it opened', async () => {
    const [ours, theirs] = [await newLauncher(), await newLauncher()];
    const [own, other] = await Promise.all(
      [ours, theirs].map((key) => openSession(key, { context: 'narrow' })),
    );
    expect((await ok(sessions('GET', '', undefined, ours.token))).items).toMatchObject([
      { id: own.sessionId },
    ]);
    for (const method of ['GET', 'DELETE']) {
      expect((await sessions(method, `/${other.sessionId}`, undefined, ours.token)).status).toBe(404);
      expect((await sessions(method, `/${own.sessionId}`, undefined, ours.token)).status).toBe(200);
    }
  });
});

test('sessions that are opened together each get their own answer', async () => {
  const requests = Array.from({ length: 60 }, (_, n) =>
    sessions('POST', '', {
      auth: 'bearer',
      security_context: n < 50 ? 'wide' : 'missing',
      session_id: `crowd-${n % 25}`,
    }),
  );
  const answers = await Promise.all(requests);
  const count = (wanted) => answers.filter(({ status }) => status === wanted).length;
  expect([count(201), count(409), count(400)]).toEqual([25, 25, 10]);
  const opened = answers.filter(({ status }) => status === 201).map(({ body }) => call(body.bearer_token));
  expect(new Set(await Promise.all(opened))).toEqual(new Set(['ok']));
});

describe('callward session', () => {
  const env = () => ({ CALLWARD_GATEWAY_URL: stack.gatewayUrl, CALLWARD_TOKEN: stack.adminToken });
  const run = (...args) => runCli(['session', ...args], { env: env() });
  const create = ['session', 'create', '--context', 'narrow'];

  test('creates, lists and revokes', async () => {
    const created = await run(
      'create',
      '--context',
      'narrow',
      '--bearer',
      '--id',
      'by-hand',
      '--expires-in',
      '30d',
      '--json',
    );
    const { bearer_token } = JSON.parse(created.stdout);
    expect(await call(bearer_token)).toBe('ok');
    expect((await run('list')).stdout).toMatch(/^by-hand +bearer +narrow/m);
    expect((await run('revoke', 'by-hand')).code).toBe(0);
    expect(await call(bearer_token)).toBe(1005);
    expect(await run('create', '--context', 'missing')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('missing'),
    });
  });

  test("gives an agent its session and no operator's key, passes a signal and its exit code, and revokes", async () => {
    const agent = `process.on('SIGTERM', () => process.exit(7)); console.log(JSON.stringify(process.env)); setTimeout(() => {}, 50_000)`;
    const cli = spawnCli([...create, '--', process.execPath, '-e', agent], {
      env: {
        ...env(),
        CALLWARD_NATS_URL: 'nats://secret',
        HEADER: `Bearer ${stack.adminToken}`,
        OWN: 'kept',
      },
    });
    const [printed] = await cli.printed(/^\{.*\}$/m);
    const given = JSON.parse(printed);
    expect(printed).not.toMatch(new RegExp(`${stack.adminToken}|nats://secret`));
    expect(given).toMatchObject({ OWN: 'kept', CALLWARD_SESSION_ID: expect.any(String) });

    const file = join(tempFolder(), 'key');
    writeFileSync(file, `${given.CALLWARD_PRIVATE_KEY}\n`);
    const byFile = { ...given, CALLWARD_PRIVATE_KEY: undefined, CALLWARD_PRIVATE_KEY_FILE: file };
    const clients = [given, byFile].map((variables) => CallwardClient.fromEnvironment(variables));
    for (const client of clients) expect(await client.callTool('t.echo')).toHaveProperty('content');

    expect((await cli.stop()).code).toBe(7);
    await expect(clients[0].callTool('t.echo')).rejects.toMatchObject({ code: 1005 });
  });

  test('revokes the session of a command that cannot start', async () => {
    const { code } = await runCli([...create, '--id', 'no-start', '--', 'no-such-program'], { env: env() });
    expect(code).toBe(127);
    expect(await storedEvents(stack, { session_id: 'no-start', type: 'SessionRevoked' })).toHaveLength(1);
  });
});
