import { setTimeout as sleep } from 'node:timers/promises';
import { signAsync } from '@noble/ed25519';
import {
  createLocalJWKSet,
  decodeJwt,
  exportJWK,
  generateKeyPair,
  jwtVerify,
  SignJWT,
  UnsecuredJWT,
} from 'jose';
import { generateKeyPair as generateAgentKey, revokeSession, signEnvelope } from '#client';
import { awaitReplicas, StateBuckets } from '#state';
import {
  http,
  invoke,
  mockServer,
  openAgent,
  recordingServer,
  storedEvents,
  toolCall,
} from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { startStack } from '../support/stack.ts';
import { seal } from '../support/vectors.ts';
import { sql, withBus } from '../support/stores.ts';

const server = recordingServer();
let stack, agent, trustedKey;

beforeAll(async () => {
  stack = await startStack({
    config: {
      connectors: { t: server.connector, mock: mockServer },
      contexts: [
        { name: 'agent', deny_list: ['t.slow'], capabilities: [{ tool_pattern: '*' }] },
        { name: 'other', capabilities: [{ tool_pattern: '*' }] },
      ],
      limits: { request_bytes: 2_000_000 },
    },
  });
  agent = await openAgent(stack, { context: 'agent' });

  // A key that the gateway trusts, so that a token can be right in all but one claim.
  trustedKey = await generateKeyPair('EdDSA');
  const jwk = { ...(await exportJWK(trustedKey.publicKey)), kid: 'test', alg: 'EdDSA' };
  const entry = Buffer.from(JSON.stringify({ jwk, expires_at: Date.now() + 3_600_000 }));
  await sql(stack, "INSERT INTO state_entries VALUES ('token_key.test', $1)", [entry]);
  await withBus(stack, async (bus) => {
    const buckets = new StateBuckets(bus);
    await buckets.state.put('token_key.test', entry);
    await awaitReplicas(buckets);
  });
});
afterAll(() => stack?.stop());

const send = (envelope) => invoke(stack.gatewayUrl, envelope);
const valid = async (session = agent, time) =>
  JSON.parse(await signEnvelope(session, toolCall('t.record'), time));
const withToken = (securityToken) => valid({ ...agent, securityToken });
const claimsWith = (changes) => ({ ...decodeJwt(agent.securityToken), ...changes });
const token = (changes, key = trustedKey.privateKey, header = { alg: 'EdDSA', kid: 'test' }) =>
  new SignJWT(claimsWith(changes)).setProtectedHeader(header).sign(key);
const secondsFromNow = (seconds) => new Date(Date.now() + seconds * 1000);

async function signText(message) {
  const signature = await signAsync(Buffer.from(message), Buffer.from(agent.privateKey, 'base64'));
  return Buffer.from(signature).toString('base64');
}

describe('an envelope that is valid but for one thing is refused, and nothing runs', () => {
  const cases = {
    '1: another protocol': [1000, 400, async () => ({ ...(await valid()), protocol: 'seal/v2' })],
    '2: a token that does not decode': [1004, 401, () => withToken('not.a.token')],
    '2: a token without a claim': [1004, 401, async () => withToken(await token({ jti: undefined }))],
    '2: a token for another audience': [1004, 401, async () => withToken(await token({ aud: 'elsewhere' }))],
    '3: a token signed by another key': [
      1004,
      401,
      async () => withToken(await token({}, (await generateKeyPair('EdDSA')).privateKey)),
    ],
    '3: an unsigned token': [1004, 401, () => withToken(new UnsecuredJWT(claimsWith({})).encode())],
    '3: a token that uses the public key as an HMAC secret': [
      1004,
      401,
      async () => {
        const secret = Buffer.from((await exportJWK(trustedKey.publicKey)).x, 'base64url');
        return withToken(await token({}, secret, { alg: 'HS256', kid: 'test' }));
      },
    ],
    '4: an expired token': [1003, 401, async () => withToken(await token({ exp: 1 })), 'token_expired'],
    '5: an unknown session': [1005, 401, async () => withToken(await token({ exec_id: 'nobody' }))],
    '5: another workspace': [1005, 401, async () => withToken(await token({ tenant_id: 'elsewhere' }))],
    '5: another context': [1004, 401, async () => withToken(await token({ scp: 'other' }))],
    '5: another subject': [1004, 401, async () => withToken(await token({ sub: 'somebody' }))],
    '5: a deleted session': [
      1005,
      401,
      async () => {
        const deleted = await openAgent(stack, { context: 'agent' });
        await revokeSession({ url: stack.gatewayUrl, token: stack.adminToken }, deleted.sessionId);
        return valid(deleted);
      },
    ],
    '5: an expired session': [
      1006,
      401,
      async () => {
        const ended = await openAgent(stack, { context: 'agent', expiresAt: secondsFromNow(2) });
        await sleep(ended.expiresAt - Date.now() + 10);
        return valid({ ...ended, securityToken: await token({ exec_id: ended.sessionId }) });
      },
    ],
    '6: a changed payload': [
      1002,
      401,
      async () => ({ ...(await valid()), payload: toolCall('t.record', { extra: 1 }) }),
    ],
    '6: a changed timestamp': [1002, 401, async () => ({ ...(await valid()), timestamp: secondsFromNow(5) })],
    '6: a token swapped after signing': [
      1002,
      401,
      async () => ({ ...(await valid()), security_token: await token({}) }),
    ],
    '7: a signature that is not 64 bytes': [
      1001,
      401,
      async () => ({ ...(await valid()), signature: 'AAAA' }),
    ],
    '7: a signature by another key': [
      1002,
      401,
      async () => valid({ ...agent, ...(await generateAgentKey()) }),
    ],
    '8: an old timestamp': [1003, 401, () => valid(agent, secondsFromNow(-32)), 'stale_timestamp'],
    '8: a timestamp in the future': [1003, 401, () => valid(agent, secondsFromNow(40)), 'stale_timestamp'],
    '9: a tool on the deny list': [2001, 403, () => agent.sign('t.slow', { ms: 1 })],
  };

  test.each(Object.keys(cases))('check %s', async (name) => {
    const [code, status, make, reason] = cases[name];
    const before = server.ran().length;
    const answer = await send(await make());
    expect([answer.code, answer.status, answer.body.error.details.reason]).toEqual([code, status, reason]);
    expect(server.ran()).toHaveLength(before);
  });

  test('the envelope that those cases start from runs, with either token', async () => {
    expect((await send(await valid())).status).toBe(200);
    expect((await send(await withToken(await token({})))).status).toBe(200);
  });
});

describe('an envelope is new only once', () => {
  test('however it is respelled', async () => {
    const envelope = await valid();
    expect((await send(envelope)).status).toBe(200);
    const timestamp = Math.floor(Date.parse(envelope.timestamp) / 1000);
    const respelled = JSON.stringify({ ...envelope, timestamp, container_id: 'c' }, null, 2);
    for (const again of [envelope, respelled]) {
      expect((await send(again)).body.error).toMatchObject({ code: 1003, details: { reason: 'replayed' } });
    }
  });

  test.each([
    ['was refused', toolCall('t.slow')],
    ['listed tools', { jsonrpc: '2.0', id: 1, method: 'tools/list' }],
    ['held no call', { jsonrpc: '2.0', id: 1, method: 'ping' }],
  ])('even if it %s', async (_, payload) => {
    const envelope = await signEnvelope(agent, payload);
    await send(envelope);
    expect((await send(envelope)).body.error.details).toEqual({ reason: 'replayed' });
  });

  test('but a forged copy does not use it up', async () => {
    const envelope = await valid();
    expect((await send({ ...envelope, signature: (await valid()).signature })).code).toBe(1002);
    expect((await send(envelope)).status).toBe(200);
  });
});

describe('any honest client verifies', () => {
  test("Python's floats, 64-bit integers and key order, and the tool gets every digit", async () => {
    const python = seal.vectors.find(({ name }) => name.includes('Python'));
    const now = Math.floor(Date.now() / 1000);
    const signature = await signText(
      python.canonical.replace('TOKEN', agent.securityToken).replace('1798891200', now),
    );
    const rest = JSON.stringify({
      protocol: 'seal/v1',
      security_token: agent.securityToken,
      signature,
      timestamp: now,
    });
    const answer = await send(`{"payload": ${python.payload}, ${rest.slice(1)}`);

    expect(answer.text).toContain('"id":9007199254740993,');
    expect(answer.result.line).toContain(
      '"fee":2e-05,"limit":25.0,"huge":1e+22,"order_id":1311768467463790321',
    );
  });

  test("JavaScript's key order", async () => {
    const payload =
      '{"id":1,"jsonrpc":"2.0","method":"tools/call","params":{"arguments":{"📦":2,"Ａ":1},"name":"t.echo"}}';
    const timestamp = Math.floor(Date.now() / 1000);
    const message = `{"payload":${payload},"security_token":"${agent.securityToken}","timestamp":${timestamp}}`;
    const answer = await send({
      ...JSON.parse(message),
      protocol: 'seal/v1',
      signature: await signText(message),
    });
    expect(answer.result.structuredContent).toEqual({ Ａ: 1, '📦': 2 });
  });

  test('a timestamp with an offset and microseconds, on the other route, with any content type', async () => {
    const time = new Date();
    const timestamp = new Date(time.getTime() + 2 * 3_600_000).toISOString().replace('Z', '999+02:00');
    const body = JSON.stringify({ ...(await valid(agent, time)), timestamp });
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    expect((await http('POST', `${stack.gatewayUrl}/v1/seal/invoke`, { body, headers })).status).toBe(200);
  });

  test('a token verifies against the published keys', async () => {
    const { body: keys } = await http('GET', `${stack.gatewayUrl}/.well-known/jwks.json`);
    const { payload } = await jwtVerify(agent.securityToken, createLocalJWKSet(keys));
    expect(payload).toMatchObject({
      sub: 'admin',
      scp: 'agent',
      exec_id: agent.sessionId,
      tenant_id: 'default',
    });
    expect(keys.keys.some((key) => 'd' in key)).toBe(false);
  });
});

describe('a bad request gets code 1000 with its cause, and the next call works', () => {
  const signed = (payload) => () => signEnvelope(agent, { ...toolCall('t.record'), ...payload });
  const withoutField = (field) => async () => ({ ...(await valid()), [field]: undefined });

  test.each([
    ['no body', () => '', 400, /not valid JSON/],
    ['broken JSON', () => '{"protocol":', 400, /not valid JSON/],
    ['bytes that are not UTF-8', () => Buffer.from('{"a":"\xff"}', 'latin1'), 400, /not valid UTF-8/],
    ['a list', () => '[]', 400, /must be a JSON object/],
    ['no signature', withoutField('signature'), 400, /signature must be/],
    ['no payload', withoutField('payload'), 400, /payload must be/],
    [
      'a day that does not exist',
      async () => ({ ...(await valid()), timestamp: '2027-02-30T00:00:00Z' }),
      400,
      /timestamp/,
    ],
    ['a batch', () => signEnvelope(agent, [toolCall('t.record')]), 400, /one JSON-RPC request/],
    ['a notification', signed({ id: undefined }), 400, /payload.id/],
    ['another method', signed({ method: 'resources/read' }), 400, /payload.method/],
    ['a list for arguments', signed({ params: { name: 't.record', arguments: [] } }), 400, /arguments/],
    ['an endless tool name', signed({ params: { name: 't.'.padEnd(300, 'x') } }), 400, /1 to 256/],
    ['a million levels of nesting', () => '['.repeat(1_000_000), 400, /more than 64 levels/],
    [
      'a body over the limit',
      () => agent.sign('t.record', { text: 'x'.repeat(9_000_000) }),
      413,
      /over 2000000 bytes/,
    ],
  ])('%s', async (_, make, status, cause) => {
    const answer = await send(await make());
    expect(answer.status).toBe(status);
    expect(answer.body).toMatchObject({
      protocol: 'seal/v1',
      status: 'error',
      error: { code: 1000, name: 'MALFORMED_ENVELOPE', message: expect.stringMatching(cause) },
    });
    expect((await agent.call('t.echo')).status).toBe(200);
  });
});

test('a flood of bad envelopes is counted, and hides no other refusal', async () => {
  const since = new Date().toISOString();
  const junk = { ...(await valid()), signature: 'AAAA' };
  for (let sent = 0; sent < 300; sent += 30) await Promise.all(Array.from({ length: 30 }, () => send(junk)));
  const stale = await valid(agent, secondsFromNow(-60));
  await send(stale);

  const filters = { type: 'EnvelopeRejected', since };
  await eventually(async () => {
    const events = await storedEvents(stack, filters);
    const flood = events.filter(({ code }) => code === 1001);
    expect(flood.reduce((sum, { count = 1 }) => sum + count, 0)).toBe(300);
    expect(flood.length).toBeLessThan(160);
    expect(events).toContainEqual(expect.objectContaining({ code: 1003, session_id: agent.sessionId }));
  });
});
