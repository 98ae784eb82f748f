import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { eventually } from '../../../support/eventually.ts';
import { stdioServer } from '../../../support/mcp.ts';
import { connect, httpServer, mock } from './setup.ts';

test('progress keeps a call alive, up to the total limit', async () => {
  const { call, result } = connect(
    { up: stdioServer('sdk-server') },
    { tool_idle_seconds: 1.5, tool_total_seconds: 4 },
  );
  const sameToken = { _meta: { progressToken: 0 } };
  const [reporting, silent, endless] = await Promise.all([
    result('up.slow', { ms: 2000, progress_ms: 50 }, sameToken),
    call('up.slow', { ms: 50_000 }, sameToken),
    call('up.slow', { ms: 50_000, progress_ms: 50 }, sameToken),
  ]);
  expect(reporting.content[0].text).toBe('done');
  expect(silent).toMatchObject({ name: 'UPSTREAM_TIMEOUT', message: expect.stringContaining('for 1.5 s') });
  expect(endless).toMatchObject({ name: 'UPSTREAM_TIMEOUT', message: expect.stringContaining('within 4 s') });
});

test('a dead or silent connector affects no other', async () => {
  const { call, result } = connect({
    missing: { command: 'no-such-program' },
    silent: stdioServer('mock-server', '--silent'),
    up: await mock('stdio'),
  });
  expect(await call('missing.inspect')).toMatchObject({ name: 'UNAVAILABLE' });
  expect(await result('up.inspect')).toHaveProperty('pid');
});

test('a tool is found only under its full name, in its own workspace', async () => {
  const { connectors, names } = connect({ up: { ...(await mock('stdio')), workspace: 'blue' } });
  expect(await connectors.find('blue', 'up.inspect')).toMatchObject({ name: 'up.inspect' });
  expect(await connectors.find('default', 'up.inspect')).toMatchObject({ name: 'UNKNOWN_TOOL' });
  for (const name of ['up', 'up.', 'inspect', '.inspect', 'up.constructor', '__proto__.x']) {
    expect(connectors.find('blue', name)).toMatchObject({ name: 'UNKNOWN_TOOL' });
  }
  expect(await names()).toEqual([]);
});

test('a child that crashes fails its calls, which are not sent again, and is restarted', async () => {
  const { call, result } = connect({ up: await mock('stdio') });
  const outcomes = await Promise.all([call('up.hang'), call('up.crash')]);
  expect(outcomes).toMatchObject([{ name: 'UPSTREAM_FAILED' }, { name: 'UPSTREAM_FAILED' }]);
  expect(await call('up.inspect')).toMatchObject({ name: 'UNAVAILABLE' });
  const { seen } = await eventually(() => result('up.inspect'));
  expect(seen.map(({ name }) => name).filter(Boolean)).toEqual(['inspect']);
});

test('an HTTP server may go away and come back', async () => {
  const server = await httpServer('mock-server', '--http', 'json');
  const { call, result, names } = connect({ up: { url: server.url } });
  expect(await call('up.crash')).toMatchObject({ name: 'UPSTREAM_FAILED' });
  await server.stop();
  expect(await call('up.inspect')).toMatchObject({ name: 'UNAVAILABLE' });
  await eventually(async () => expect(await names()).toEqual([]));
  await httpServer('mock-server', '--http', 'json', '--port', server.port);
  expect(await eventually(() => result('up.inspect'))).toHaveProperty('pid');
});

test('after a 404 the session is opened again, and the next call waits for it', async () => {
  const { call, result } = connect({ up: await mock('sse') });
  await result('up.end_session');
  expect(await call('up.crash')).toMatchObject({ name: 'UPSTREAM_FAILED' });
  const { seen, headers } = await result('up.inspect');
  expect(seen.filter(({ method }) => method === 'initialize')).toHaveLength(2);
  expect(headers['mcp-protocol-version']).toBe('2025-06-18');
});

test('a session is also opened again when the server says 400 for it', async () => {
  const { call, result } = connect({ up: await mock('json') });
  await result('up.end_session', { status: 400 });
  expect(await call('up.crash')).toMatchObject({ name: 'UPSTREAM_FAILED' });
  expect(await eventually(() => result('up.inspect'))).toHaveProperty('pid');
});

test('a 307 or 308 is followed within the origin, and nowhere else', async () => {
  const target = new URL((await mock('json')).url);
  const front = createServer((request, response) => {
    const [status, location] =
      {
        '/near': [307, '/near/'],
        '/near/': [308, target.pathname],
        '/far': [307, target.href],
        '/a': [307, '/b'],
        '/b': [307, '/a'],
        '/found': [302, target.pathname],
      }[request.url] ?? [];
    if (location) return response.writeHead(status, { location }).end('moved');
    const { method, headers } = request;
    request.pipe(
      forward(target, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ).on('error', () => response.destroy()),
    );
  });
  await once(front.listen(0, '127.0.0.1').unref(), 'listening');
  const names = ['near', 'far', 'a', 'found'];
  const { call, result } = connect(
    Object.fromEntries(
      names.map((name) => [name, { url: `http://127.0.0.1:${front.address().port}/${name}` }]),
    ),
  );
  expect(await result('near.inspect')).toHaveProperty('pid');
  for (const name of names.slice(1))
    expect(await call(`${name}.inspect`)).toMatchObject({ name: 'UNAVAILABLE' });
  front.close();
});

test('an HTTP error fails one call, and a redirect to the same address is not followed', async () => {
  const { url } = await mock('json');
  const { call, result } = connect({ up: { url } });
  for (const status of [202, 307, 401, 500]) {
    const outcome = await call('up.status', { status, headers: { location: url } });
    expect(outcome).toMatchObject({ name: 'UPSTREAM_FAILED' });
    expect(outcome.message).not.toContain('127.0.0.1');
  }
  expect((await result('up.inspect')).seen.filter(({ name }) => name === 'status')).toHaveLength(4);
});

test('every page of tools is read, and a refresh that fails half way keeps the last list', async () => {
  const { connectors, result, names } = connect({ up: await mock('stdio') });
  const unchanged = await connectors.find('default', 'up.inspect');
  await result('up.set_tools', { definitions: [7, {}, { name: 'late', v: 1 }, { name: 'late', v: 2 }] });
  await eventually(async () => expect(await names()).toContain('up.late'));
  expect(connectors.find('default', 'up.late').definition).toEqual({ name: 'late', v: 1 });
  expect(connectors.find('default', 'up.inspect')).toBe(unchanged);

  const lastPages = async () =>
    (await result('up.inspect')).seen.filter(({ cursor }) => cursor === 'last').length;
  const before = await lastPages();
  await result('up.set_tools', { definitions: [], broken_cursor: 'last' });
  await eventually(async () => expect(await lastPages()).toBeGreaterThan(before));
  expect(await names()).toContain('up.late');

  await result('up.set_tools', { definitions: [] });
  await eventually(async () => expect(await names()).not.toContain('up.late'));
});

test("a tool's own settings win over a glob's, key by key", async () => {
  const tools = {
    set_tools: { destinations: ['own.example'] },
    '*': { destinations: ['any.example'] },
    'set_*': { destination_args: ['target'] },
  };
  const { connectors } = connect({ up: { ...(await mock('stdio')), tools } });
  const settings = async (name) => (await connectors.find('default', name)).settings;
  expect(await settings('up.set_tools')).toEqual({
    destinations: ['own.example'],
    destination_args: ['target'],
  });
  expect(await settings('up.hang')).toEqual({ destinations: ['any.example'] });
});

test.each(['stdio', 'sse'])('closing fails the calls in flight over %s', async (transport) => {
  const { connectors } = connect({ up: await mock(transport) });
  const tool = await connectors.find('default', 'up.hang');
  const hanging = tool.call({ params: {} });
  await connectors.close();
  expect(await hanging).toMatchObject({ name: 'UPSTREAM_FAILED' });
  expect(await tool.call({ params: {} })).toMatchObject({ name: 'UNAVAILABLE' });
});

test('calls do not pile up in memory behind a child that has stopped reading', async () => {
  const { call, result } = connect({ up: await mock('stdio') }, { tool_idle_seconds: 1 });
  const { pid } = await eventually(() => result('up.inspect'));
  process.kill(pid, 'SIGSTOP');
  const pad = 'x'.repeat(2 ** 22);
  await Promise.all(Array.from({ length: 65 }, () => call('up.hang', { pad })));
  expect(await call('up.inspect')).toMatchObject({
    name: 'UNAVAILABLE',
    // A health check that meets the same refusal has the child replaced.
    message: expect.stringMatching(/is not reading its input|is not connected/),
  });
});
