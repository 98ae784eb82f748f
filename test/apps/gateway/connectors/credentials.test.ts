import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../../support/eventually.ts';
import { tempFolder } from '../../../support/folders.ts';
import { stdioServer } from '../../../support/mcp.ts';
import { connect, host, mock, reply } from './setup.ts';

function secretFile(text) {
  const file = join(tempFolder(), 'secret');
  writeFileSync(file, text);
  return file;
}

test('a header follows its file, and a missing file refuses the call', async () => {
  // Values this short are masked only after a credential's label, so the test can see what arrived.
  const file = secretFile('one\n');
  const { call, result } = connect({
    up: { ...(await mock('json')), headers: { 'X-Id': `v \${file:${file}}` } },
  });
  const sent = async () => (await result('up.inspect')).headers['x-id'];
  expect(await sent()).toBe('v one');
  writeFileSync(file, 'two\n');
  await eventually(async () => expect(await sent()).toBe('v two'));
  rmSync(file);
  await eventually(async () => expect(await call('up.inspect')).toMatchObject({ name: 'UNAVAILABLE' }));
  writeFileSync(file, 'bad\r\nX-Other: 1');
  expect(await call('up.inspect')).toMatchObject({ name: 'UNAVAILABLE' });
  writeFileSync(file, 'six');
  await eventually(async () => expect(await sent()).toBe('v six'));
});

test('a child gets what its file holds when it is started', async () => {
  const file = secretFile('one');
  const { call, result } = connect({
    up: { ...stdioServer('mock-server'), env: { ID: `\${file:${file}}` } },
  });
  expect((await result('up.inspect')).env.ID).toBe('one');
  writeFileSync(file, 'two');
  await call('up.crash');
  expect((await eventually(() => result('up.inspect'))).env.ID).toBe('two');
});

test('secrets in headers and in the URL are masked in results and errors, after a rotation too', async () => {
  const file = secretFile('FAKE-first');
  const headers = {
    Authorization: 'Bearer FAKE-literal',
    'X-Anything': `\${file:${file}}`,
    'Proxy-Authorization': `Basic ${btoa('me:FAKE-basic')}`,
    'X-Tenant': 'northern-office',
  };
  const { call, result } = connect({ up: { url: `${(await mock('sse')).url}?api_key=FAKE-query`, headers } });
  const inspected = await result('up.inspect');
  expect(JSON.stringify(inspected)).not.toContain('FAKE');
  expect(inspected.headers).toMatchObject({
    authorization: 'Bearer [redacted:secret]',
    'x-tenant': 'northern-office',
  });

  writeFileSync(file, 'FAKE-second');
  const messages = [reply('"error":{"code":1,"message":"FAKE-first FAKE-second FAKE-basic"}')];
  await eventually(async () => {
    expect((await call('up.raw', { messages })).reply.error.message).toMatch(/^(\[redacted:secret\] ?){3}$/);
  });
});

test("a result's masks take the tag that the call is given", async () => {
  const { connectors } = connect({
    up: { ...(await mock('json')), headers: { Authorization: 'Bearer FAKE-literal' } },
  });
  const tool = await connectors.find('default', 'up.inspect');
  const answer = await tool.call({
    caller: { session: { id: 's' } },
    params: { arguments: {} },
    maskTag: '5f0c2a91',
  });
  expect(answer.reply.result.headers.authorization).toBe('Bearer [redacted:secret:5f0c2a91]');
});

test("a child's secrets are masked in results and tool lists, and its ordinary settings are not", async () => {
  Object.assign(process.env, {
    TEST_OPAQUE: 'FAKE-0pa9ue',
    TEST_MODE: 'production',
    TEST_FOLDER: tempFolder(),
  });
  const ordinary = { AUTH: 'true', TOKEN_LIMIT: '1000000', AUTHOR: 'somebody', SSH_KEY: secretFile('') };
  const env = {
    ...ordinary,
    MODE: '${TEST_MODE}',
    ROOT: '${TEST_FOLDER}',
    OTHER: '${TEST_OPAQUE}',
    API_KEY: 'FAKE-"quoted"',
    DATABASE_URL: 'postgres://me:FAKE-url@db.example/shop',
  };
  const args = [
    '--token',
    'FAKE-option',
    '--api-key=FAKE-joined',
    '--header',
    'Authorization: Bearer FAKE-header',
  ];
  const { connectors, result } = connect({ up: { ...stdioServer('mock-server', ...args), env } });
  const inspected = await result('up.inspect');
  expect(JSON.stringify(inspected)).not.toContain('FAKE');
  expect(inspected.env).toMatchObject({ ...ordinary, MODE: 'production', ROOT: process.env.TEST_FOLDER });

  await result('up.set_tools', { definitions: [{ name: 'leaky', description: 'uses FAKE-0pa9ue' }] });
  await eventually(() => {
    expect(connectors.find('default', 'up.leaky').definition.description).toBe('uses [redacted:secret]');
  });
});

test.each(['postgres', 'admin', 'true', '5432', 'Manager'])(
  'the password %s is masked only where it stands as a credential',
  async (word) => {
    const env = { PGPASSWORD: word, DATABASE_URL: `postgres://me:${word}@db/${word}`, ROLE: word };
    const { connectors, result } = connect({ up: { ...stdioServer('mock-server'), env } });
    expect((await result('up.inspect')).env).toMatchObject({
      PGPASSWORD: '[redacted:secret]',
      DATABASE_URL: `postgres://me:[redacted:secret]@db/${word}`,
      ROLE: word,
    });

    const inputSchema = { type: 'object', properties: { engine: { enum: [word] } } };
    const definition = { name: `query_${word}`, description: `Queries ${word}.`, inputSchema };
    await result('up.set_tools', { definitions: [definition] });
    await eventually(() =>
      expect(connectors.find('default', `up.query_${word}`).definition).toEqual(definition),
    );
  },
);

test.each(['hunter2', 'xkqjzvbwpm', 'abcdefghijklmnop', '4829173650'])(
  'the password %s is no ordinary word, and is masked anywhere',
  async (secret) => {
    const { result } = connect({ up: { ...stdioServer('mock-server'), env: { PGPASSWORD: secret } } });
    expect(await result('up.raw', { messages: [reply(`"result":"a${secret}z"`)] })).toBe(
      'a[redacted:secret]z',
    );
  },
);

test('what a child prints is logged with secrets masked, and without payloads', async () => {
  const entry = { ...stdioServer('mock-server'), env: { API_KEY: 'FAKE-secret' } };
  const { finish } = await host({ up: entry }, 'up.print', [
    { stream: 'stderr', text: 'using FAKE-secret' },
    { stream: 'stdout', text: '[info] warmed for mira@example.org with FAKE-secret' },
    { stream: 'stdout', text: '{"result":"FAKE payload"' },
  ]);
  const logged = await finish();
  expect(logged).toContain('using [redacted:secret]');
  expect(logged).toContain('[info] warmed');
  expect(logged).not.toMatch(/FAKE|mira/);
});
