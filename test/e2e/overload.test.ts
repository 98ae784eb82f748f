import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { http, invoke, openAgent, storedEvents } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { eventually } from '../support/eventually.ts';
import { mcpClient } from '../support/mcp-client.ts';
import { startStack } from '../support/stack.ts';

const KIB = 1024;
const limits = {
  request_bytes: 256 * KIB,
  llm_request_bytes: 256 * KIB,
  result_bytes: 1024 * KIB,
  in_flight_requests: 16,
  in_flight_bytes: 4096 * KIB,
};

/** A tool server and a provider in one. `echo` answers at once; `hang` and the provider wait for `release`. */
const hanging = [];
const release = () => hanging.splice(0).forEach((answer) => answer());
const upstream = createServer((incoming, response) => void serve(incoming, response));
async function serve(incoming, response) {
  if (incoming.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params } = await json(incoming);
  const send = (body) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const answer = (result) => send({ jsonrpc: '2.0', id, result });
  const call = () => answer({ content: [{ type: 'text', text: 'x'.repeat(params.arguments.bytes ?? 1) }] });
  if (incoming.url !== '/') return hanging.push(() => send({ choices: [] }));
  if (id === undefined) return response.writeHead(202).end();
  if (method === 'initialize')
    return answer({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 's', version: '1' },
    });
  if (method === 'tools/list')
    return answer({ tools: ['echo', 'hang'].map((name) => ({ name, inputSchema: { type: 'object' } })) });
  if (method !== 'tools/call') return send({ jsonrpc: '2.0', id, error: { code: -32601, message: 'No.' } });
  return params.name === 'hang' ? hanging.push(call) : call();
}

let stack, metricsUrl;
const sockets = [];
const open = () => openAgent(stack, { context: 'agent' });
const inFlight = async (what = 'requests') =>
  Number(new RegExp(`^callward_room_${what} (\\d+)`, 'm').exec(await (await fetch(metricsUrl)).text())[1]);
const untilInFlight = (count) => eventually(async () => expect(await inFlight()).toBe(count));

/** Sends a request's head and no body, from an address of its own on the loopback network. */
function sendHead(path, length, localAddress = '127.0.0.1') {
  const socket = connect({ port: Number(new URL(stack.gatewayUrl).port), host: '127.0.0.1', localAddress });
  sockets.push(socket.on('error', () => {}));
  socket.write(
    `POST ${path} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\ncontent-length: ${length}\r\n\r\n`,
  );
  return { socket, answer: once(socket, 'data').then(String, () => '') };
}

/** Starts calls one by one until one is refused. `started` are those that now hang. */
async function fill(start) {
  const started = [];
  for (;;) {
    const before = hanging.length;
    let refused;
    const answer = start(started.length).then((answered) => (refused = answered));
    await eventually(() => expect(refused ?? (hanging.length > before || undefined)).toBeDefined());
    if (refused) return { started, refused };
    started.push(answer);
  }
}

beforeAll(async () => {
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${upstream.address().port}`;
  stack = await startStack({
    flags: ['--metrics-port', '0'],
    config: {
      connectors: { a: { url }, b: { url }, c: { url } },
      providers: { model: { api: 'openai', url: `${url}/v1` } },
      contexts: [{ name: 'agent', capabilities: [{ tool_pattern: '*' }] }],
      limits,
    },
  });
  metricsUrl = `${stack.metricsUrls.gateway}/metrics`;
});
afterEach(() => emptyTheRoom());
/** Whatever a test did, all the room comes back. */
async function emptyTheRoom() {
  for (const socket of sockets.splice(0)) socket.destroy();
  await eventually(async () => {
    release();
    expect([await inFlight(), await inFlight('bytes')]).toEqual([0, 0]);
  });
}
afterAll(async () => {
  await stack?.stop();
  upstream.close().closeAllConnections();
});

test('a full gateway refuses in the form of each endpoint, reads no body, and still answers for its health', async () => {
  for (let n = 0; n < limits.in_flight_requests; n++) sendHead('/v1/invoke', 10, `127.0.0.${n + 2}`);
  await untilInFlight(limits.in_flight_requests);

  const forms = {
    '/v1/invoke': { protocol: 'seal/v1', error: { code: 5000, details: { retry_after_seconds: 1 } } },
    '/v1/evaluate': { error: { code: 5000 } },
    '/v1/seal/refresh': { error: { code: 5000 } },
    '/mcp/a': { jsonrpc: '2.0', id: null, error: { code: 5000 } },
    '/llm/model/chat/completions': { error: { type: 'api_error', callward_code: 5000 } },
    '/v1/seal/sessions': { status: 503, title: 'Service Unavailable' },
    '/nowhere': { status: 503 },
  };
  for (const [path, form] of Object.entries(forms)) {
    const [head, body] = (await sendHead(path, 100).answer).split('\r\n\r\n');
    expect(head).toMatch(/^HTTP\/1.1 503[^]*\r\nretry-after: 1\b/);
    expect(JSON.parse(body)).toMatchObject(form);
  }
  for (const path of ['/healthz', '/readyz'])
    expect((await http('GET', stack.gatewayUrl + path)).status).toBe(200);
});

test('slow bodies get half of the room, and calls from the same address still pass', async () => {
  const agent = await open();
  const slow = Array.from({ length: 20 }, () => sendHead('/v1/invoke', 10));
  let refused = 0;
  for (const { answer } of slow) void answer.then((said) => said.includes(' 503 ') && refused++);
  await eventually(async () => expect(refused + (await inFlight())).toBe(20));
  await eventually(async () => expect(await inFlight()).toBeLessThanOrEqual(8));

  const envelope = await agent.sign('a.echo');
  const { socket, answer } = sendHead('/v1/invoke', envelope.length);
  socket.write(envelope);
  expect(await answer).toMatch(/^HTTP\/1.1 200/);
});

test('large bodies are counted by the length that they declare, or else as they come', async () => {
  const agent = await open();
  for (const kib of [200, 200, 200]) sendHead('/v1/invoke', kib * KIB);
  await untilInFlight(3);
  expect(await sendHead('/v1/invoke', 256 * KIB).answer).toContain('This address has too much in flight');
  const listed = await http('GET', `${stack.gatewayUrl}/v1/seal/sessions`, { token: stack.adminToken });
  expect(listed.status).toBe(200);
  expect(await sendHead('/v1/invoke', 257 * KIB, '127.0.0.2').answer).toMatch(/^HTTP\/1.1 413/);

  const inChunks = async (body) => {
    const sending = request(`${stack.gatewayUrl}/v1/invoke`, { method: 'POST', agent: false });
    sending.setHeader('content-type', 'application/json').write(body);
    const [response] = await once(sending.end(), 'response');
    return response.resume().statusCode;
  };
  expect(await inChunks(await agent.sign('a.echo', { text: 'x'.repeat(200 * KIB) }))).toBe(503);
  for (const socket of sockets) socket.destroy();
  await untilInFlight(0);
  expect(await inChunks(await agent.sign('a.echo', { text: 'x'.repeat(200 * KIB) }))).toBe(200);
});

test('one session gets half of the room, and the envelope that was refused cannot be used later', async () => {
  const [greedy, other] = await Promise.all([open(), open()]);
  let envelope;
  const { started, refused } = await fill(async (n) =>
    invoke(stack.gatewayUrl, (envelope = await greedy.sign(`${'ab'[n % 2]}.hang`))),
  );
  expect(started).toHaveLength(8);
  expect([refused.code, refused.headers.get('retry-after')]).toEqual([5000, '1']);
  expect(refused.body.error.message).toContain('This session');
  expect((await other.call('a.echo')).status).toBe(200);

  release();
  for (const answer of started) expect((await answer).status).toBe(200);
  expect((await invoke(stack.gatewayUrl, envelope)).code).toBe(1003);
});

test('a hung connector gets half of the bytes, from however many sessions, and the refusal is recorded', async () => {
  const agents = await Promise.all(Array.from({ length: 5 }, open));
  const large = { text: 'x'.repeat(150 * KIB) };
  const { started, refused } = await fill((n) => agents[n].call('a.hang', large));
  expect([started.length, refused.code]).toEqual([3, 5000]);
  expect((await agents[4].call('b.echo', large)).status).toBe(200);
  expect(
    await storedEvents(stack, { session_id: agents[3].sessionId, type: 'ToolCallUnavailable' }),
  ).toMatchObject([{ code: 5000, tool_name: 'a.hang' }]);
});

test('so does a hung provider, and so do open streams', async () => {
  const bearers = await Promise.all([1, 2].map(() => openBearer(stack, 'agent')));
  const body = { model: 'm', messages: [] };
  const { started, refused } = await fill((n) =>
    http('POST', `${stack.gatewayUrl}/llm/model/chat/completions`, { token: bearers[n % 2].token, body }),
  );
  expect([started.length, refused.status, refused.headers.get('retry-after')]).toEqual([8, 503, '1']);
  release();
  await untilInFlight(0);

  const clients = await Promise.all(
    bearers.map(({ token }) => mcpClient([`${stack.gatewayUrl}/mcp`], token, { modern: true })),
  );
  const streams = [];
  for (let n = 0; n < 9; n++)
    streams.push(
      await clients[n % 2].start('subscriptions/listen', { notifications: { toolsListChanged: true } }),
    );
  expect(streams.map(({ status }) => status)).toEqual([...Array(8).fill(200), 503]);
  expect((await clients[0].call('a__echo')).result.content).toHaveLength(1);
  for (const stream of streams) stream.leave();
});

test('a call keeps its place when its client hangs up, pipelined or not', async () => {
  const agent = await open();
  const [first, second] = await Promise.all([agent.sign('a.hang'), agent.sign('a.hang')]);
  const { socket } = sendHead('/v1/invoke', first.length);
  const head = `POST /v1/invoke HTTP/1.1\r\nhost: x\r\ncontent-type: text/plain\r\ncontent-length: ${second.length}`;
  socket.write(`${first}${head}\r\n\r\n${second}`);
  await eventually(() => expect(hanging).toHaveLength(2));
  await once(socket.destroy(), 'close');
  expect((await agent.call('a.echo')).status).toBe(200);
  await untilInFlight(2);
});

test("a provider's reply is given up when its client hangs up while it is pipelined behind another", async () => {
  const { token } = await openBearer(stack, 'agent');
  const body = JSON.stringify({ model: 'm', messages: [] });
  const ask = `POST /llm/model/chat/completions HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${token}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const replies = [];
  const note = ({ url }, response) => url !== '/' && replies.push(response);
  upstream.on('request', note);
  const socket = connect(Number(new URL(stack.gatewayUrl).port), '127.0.0.1');
  sockets.push(socket);
  socket.write(ask + ask);
  await eventually(() => expect(hanging).toHaveLength(2));
  upstream.off('request', note);

  socket.destroy();
  await eventually(() => expect(replies.map(({ destroyed }) => destroyed)).toEqual([true, true]));
});

test('a large reply that finds no room is withheld, and a small one is not', async () => {
  const agent = await open();
  const bytes = 1000 * KIB;
  expect((await agent.call('c.echo', { bytes })).status).toBe(200);
  await fill(() => agent.call('a.hang', { text: 'x'.repeat(150 * KIB) }));
  expect((await agent.call('c.echo', { bytes })).code).toBe(2106);
  expect((await agent.call('c.echo')).status).toBe(200);
});
