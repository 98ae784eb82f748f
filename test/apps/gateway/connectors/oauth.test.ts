import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loadConfig } from '#config';
import { eventually } from '../../../support/eventually.ts';
import { tempFolder, writeConfig } from '../../../support/folders.ts';
import { connect, mock, reply } from './setup.ts';

const SECRET = 'p@ss:word +0123456789';
let issuer, requests, answer;

beforeEach(async () => {
  requests = [];
  answer = () => [200, { access_token: `issued-token-${requests.length}`, token_type: 'Bearer' }];
  issuer = createServer((request, response) => {
    void text(request).then(async (body) => {
      const form = Object.fromEntries(new URLSearchParams(body));
      requests.push({ form, authorization: request.headers.authorization });
      const [status, json, headers] = await answer();
      response.writeHead(status, headers).end(JSON.stringify(json));
    });
  });
  await once(issuer.listen(0, '127.0.0.1'), 'listening');
});
afterEach(() => void issuer.close().closeAllConnections());

async function connectWith(more = {}) {
  const token_url = `http://127.0.0.1:${issuer.address().port}/token`;
  const oauth = { token_url, client_id: 'callward', client_secret: SECRET, ...more };
  const connection = connect({ m: { ...(await mock('json')), oauth } });
  await connection.names();
  return connection;
}

// The token itself is masked in results, so the server is asked for no more than that it got one.
const sentHeader = async ({ result }) => (await result('m.inspect')).headers.authorization;

test('one token serves the handshake and every call, and neither it nor the secret comes back', async () => {
  const connection = await connectWith({
    scopes: ['crm.read', 'crm.write'],
    resource: 'https://crm.example/mcp',
  });
  const headers = await Promise.all(Array.from({ length: 20 }, () => sentHeader(connection)));
  expect(headers).toEqual(Array(20).fill('Bearer [redacted:secret]'));
  expect(requests).toEqual([
    {
      authorization: `Basic ${btoa('callward:p%40ss%3Aword%20%2B0123456789')}`,
      form: {
        grant_type: 'client_credentials',
        scope: 'crm.read crm.write',
        resource: 'https://crm.example/mcp',
      },
    },
  ]);
  const echoed = await connection.result('m.raw', {
    messages: [reply(`"result":"${SECRET} issued-token-1"`)],
  });
  expect(echoed).toBe('[redacted:secret] [redacted:secret]');
});

test('a 401 fails its call, which is not sent again, and the calls after it share one new token', async () => {
  const file = join(tempFolder(), 'secret');
  writeFileSync(file, 'first-secret\n');
  const connection = await connectWith({
    client_secret: `\${file:${file}}`,
    auth_method: 'client_secret_post',
  });
  writeFileSync(file, 'rotated-secret\n');
  expect(await connection.call('m.status', { status: 401 })).toMatchObject({ name: 'UPSTREAM_FAILED' });

  const results = await Promise.all(Array.from({ length: 20 }, () => connection.result('m.inspect')));
  expect(results[0].seen.filter(({ name }) => name === 'status')).toHaveLength(1);
  expect(
    requests.map(({ form, authorization }) => [form.client_id, form.client_secret, authorization]),
  ).toEqual([
    ['callward', 'first-secret', undefined],
    ['callward', 'rotated-secret', undefined],
  ]);
});

test('a token is renewed before it expires, and no call waits for that', async () => {
  answer = () => [200, { access_token: 'short-lived-token', expires_in: '100' }];
  const connection = await connectWith();
  answer = () => new Promise(() => {});
  const now = performance.now.bind(performance);
  performance.now = () => now() + 80_000;
  try {
    expect(await sentHeader(connection)).toBe('Bearer [redacted:secret]');
    await eventually(() => expect(requests).toHaveLength(2));
  } finally {
    performance.now = now;
  }
});

test.each([
  [
    'refuses',
    [401, { error: 'invalid_client', error_description: SECRET }],
    'answered HTTP 401 (invalid_client)',
  ],
  ['redirects', [307, {}, { location: '/elsewhere' }], 'answered HTTP 307'],
  ['sends no token', [200, { access_token: 'two\nlines' }], 'answered without a bearer token'],
])('if the issuer %s, the connector is down and says why, until it recovers', async (_, response, why) => {
  const working = answer;
  answer = () => response;
  const connection = await connectWith();
  expect(await connection.call('m.inspect')).toMatchObject({ name: 'UNAVAILABLE' });
  expect(connection.connectors.reports('default')).toMatchObject([
    { reason: `could not get an OAuth token: its issuer ${why}` },
  ]);
  answer = working;
  await eventually(async () => expect(await sentHeader(connection)).toBe('Bearer [redacted:secret]'));
});

test.each([
  [{ command: 'x' }, 'oauth: does not go with "command"'],
  [{ url: 'https://crm.example', headers: { Authorization: 'x' } }, 'does not go with "oauth"'],
])('oauth is refused with %j', (entry, message) => {
  const oauth = { token_url: 'https://id.example', client_id: 'a', client_secret: 'b' };
  const file = writeConfig({ connectors: { m: { ...entry, oauth } } });
  expect(() => loadConfig(file, ['connectors'])).toThrow(message);
});
