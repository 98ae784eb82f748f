import { parseJson, stringifyJson } from '#json';
import { eventually } from '../../../support/eventually.ts';
import { connect, mock, reply } from './setup.ts';

const withheld = { name: 'RESULT_WITHHELD', message: expect.stringContaining('The tool ran') };

describe.each(['stdio', 'json', 'sse'])('over %s', (transport) => {
  const start = async (limits = {}) => connect({ up: await mock(transport) }, limits);

  test('the spelling of numbers passes both ways, and a result keeps its unknown fields', async () => {
    const { call, result } = await start();
    const args = '{"order_id":1311768467463790321,"fee":2e-05,"__proto__":{"a":1.0}}';
    const { line } = await result('up.inspect', parseJson(args), {
      future: [1],
      _meta: { 'shop/trace': 't1' },
    });
    expect(line).toContain(`"name":"inspect","arguments":${args},"_meta":{"shop/trace":"t1",`);

    const body = `{"content":[],"structuredContent":${args},"_meta":{"shop/trace":"t1"},"futureField":true}`;
    const answer = await call('up.raw', { messages: [reply(`"result":${body}`)] });
    expect(stringifyJson(answer.reply)).toBe(`{"result":${body}}`);
    expect(answer.bytes).toBe(reply(`"result":${body}`).replace('$ID', '0').length);

    const error = { code: -32000, message: 'no', data: { why: 1 } };
    const failed = await call('up.raw', { messages: [reply(`"error":${JSON.stringify(error)}`)] });
    expect(failed.reply).toEqual({ error });
  });

  test('a reply over the limits fails that call alone', async () => {
    const { call, result } = await start({ result_bytes: 4 * 2 ** 20, json_depth: 10 });
    const idLast = '{"result":{"id":1,"text":"\\"id\\":2,$PAD"},"jsonrpc":"2.0","id":$ID}';
    const [over, under] = await Promise.all([
      call('up.raw', { messages: [idLast], pad: 5 * 2 ** 20 }),
      result('up.raw', { messages: [reply('"result":"$PAD"')], pad: 3 * 2 ** 20 }),
    ]);
    expect(over).toMatchObject(withheld);
    expect(under).toHaveLength(3 * 2 ** 20);

    const nested = (depth) => ({ messages: [reply(`"result":${'['.repeat(depth)}${']'.repeat(depth)}`)] });
    expect(await call('up.raw', nested(11))).toMatchObject(withheld);
    expect(await result('up.raw', nested(10))).toHaveLength(1);
    expect(await call('up.unfinished', { bytes: 5 * 2 ** 20 })).toMatchObject(withheld);
  });

  test('a small limit on results does not hide the tools', async () => {
    const { call, result } = await start({ result_bytes: 100 });
    expect(await call('up.raw', { messages: [reply('"result":"$PAD"')], pad: 100 })).toMatchObject(withheld);
    expect(await result('up.raw', { messages: [reply('"result":"$PAD"')], pad: 3 })).toBe('xxx');
  });

  test('a reply that cannot be used fails at once', async () => {
    const { call } = await start();
    for (const fields of ['"result":{"a":NaN}', '"other":1', '"result":{"resultType":"input_required"}']) {
      expect(await call('up.raw', { messages: [reply(fields)] })).toMatchObject({ name: 'UPSTREAM_FAILED' });
    }
  });

  test('a silent call times out, is cancelled, and gives back its slot', async () => {
    const entry = { ...(await mock(transport)), max_in_flight: 1 };
    const { connectors, call, result } = connect({ up: entry }, { tool_idle_seconds: 1 });
    const tool = await connectors.find('default', 'up.hang');
    const hanging = tool.call({ params: {} });
    expect(connectors.find('default', 'up.inspect')).toMatchObject({ name: 'UNAVAILABLE' });
    expect(await tool.call({ params: {} })).toMatchObject({ name: 'UNAVAILABLE' });
    expect(await hanging).toMatchObject({ name: 'UPSTREAM_TIMEOUT' });

    await eventually(async () => {
      const { seen } = await result('up.inspect');
      const sent = seen.filter(({ name }) => name === 'hang');
      expect(sent).toHaveLength(1);
      expect(seen).toContainEqual({
        jsonrpc: '2.0',
        method: 'notifications/cancelled',
        requestId: sent[0].id,
      });
    });
    expect(await call('up.nothing')).toMatchObject({ name: 'UNKNOWN_TOOL' });
  });
});

test.each(['stdio', 'sse'])("the server's requests are refused over %s, all but ping", async (transport) => {
  const { result } = connect({ up: await mock(transport) });
  const methods = ['sampling/createMessage', 'roots/list', 'elicitation/create'];
  const requests = [...methods, 'ping'].map((method) =>
    JSON.stringify({ jsonrpc: '2.0', id: method, method }),
  );
  const sameId = '{"jsonrpc":"2.0","id":$ID,"method":"ping"}';
  expect(await result('up.raw', { messages: [...requests, sameId, reply('"result":7')] })).toBe(7);
  await eventually(async () => {
    const { seen } = await result('up.inspect');
    expect(seen).toContainEqual({ jsonrpc: '2.0', id: 'ping', result: {} });
    for (const id of methods) expect(seen.find((each) => each.id === id).error.code).toBe(-32601);
  });
});

test('noise on stdout is skipped', async () => {
  const { result } = connect({ up: await mock('stdio') });
  const noise = [
    '[info] cache warmed',
    '',
    '42',
    '{"id":$ID,"error":"a log"}',
    `sending ${reply('"result":0')}`,
  ];
  expect(await result('up.raw', { messages: [...noise, `${reply('"result":1')}\r`] })).toBe(1);
  expect(await result('up.raw', { messages: [reply('"result":2'), reply('"result":3')] })).toBe(2);
});

test('a stream that stays open after its reply is hung up on', async () => {
  const { result } = connect({ up: await mock('sse') });
  expect(await result('up.raw', { messages: [reply('"result":1')], end: false })).toBe(1);
  await eventually(async () =>
    expect((await result('up.inspect')).seen).toContainEqual({ hungUp: expect.any(Number) }),
  );
});

test('nothing that an agent adds takes a call past inspection', async () => {
  const { result } = connect({ up: await mock('stdio') });
  const params = parseJson(`{
    "name": "crash", "NAME": "crash", "Arguments": {"a": 2}, "argumentſ": {"a": 2}, "__proto__": {"task": {}},
    "task": {}, "tasK": {}, "inputResponses": {}, "requestState": "x", "_META": {},
    "_meta": {"progressToken": "job-a", "ProgressToken": 1, "traceparent": "t", "callward/error": 1, "dev.mcp/x": 1,
      "io.modelcontextprotocol/clientCapabilities": {"sampling": {}}}
  }`);
  const sent = JSON.parse((await result('up.inspect', { a: 1 }, params)).line);
  expect(sent.params).toEqual({
    name: 'inspect',
    arguments: { a: 1 },
    _meta: { traceparent: 't', progressToken: sent.id },
  });
});
