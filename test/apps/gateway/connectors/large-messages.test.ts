import { stringifyJson } from '#json';
import { Rpc } from '../../../../apps/gateway/src/connectors/mcp/rpc.ts';
import { Failure } from '../../../../apps/gateway/src/connectors/upstream.ts';

const LIMITS = { bytes: 16_000_000, depth: 64, idleMs: 60_000, totalMs: 60_000 };
const LARGE = `[${'0.0,'.repeat(100_000)}0.0]`;

function connection() {
  const events = { abandoned() {}, disconnected() {} };
  const rpc = new Rpc(() => ({ request() {} }), LIMITS, events);
  return {
    rpc,
    call: () => rpc.request('tools/call', () => ({}), LIMITS),
    reply: (id, result, via?) => {
      const text = `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
      rpc.receive(text, text.length, via);
    },
  };
}

test('a small reply does not wait for a large one to be parsed', async () => {
  const { rpc, call, reply } = connection();
  const [large, small] = [call(), call()];
  reply(1, LARGE);
  reply(2, '"small"');
  expect(await Promise.race([large, small])).toMatchObject({ reply: { result: 'small' } });
  expect(stringifyJson((await large).reply.result) === LARGE).toBe(true);
  rpc.lose('the test ended');
});

test('a large reply is delivered, though its stream and its connection end while it is parsed', async () => {
  const { rpc, call, reply } = connection();
  const [answered, unanswered] = [call(), call()];
  reply(1, LARGE, 1);
  rpc.end(1, new Failure('broken', 'ended its response without an answer'));
  rpc.lose('exited');
  expect((await answered).reply.result).toHaveLength(100_001);
  expect(await unanswered).toEqual(new Failure('broken', 'exited'));
});

test('a large reply that is broken near its end fails its call', async () => {
  const { rpc, call, reply } = connection();
  const answer = call();
  reply(1, LARGE.replace(']', ',]'));
  expect(await answer).toEqual(new Failure('broken', 'sent a reply that is not valid JSON'));
  rpc.lose('the test ended');
});

test.each([undefined, 1])(
  'large notifications come before the reply that follows them (stream %s)',
  async (via) => {
    const { rpc, reply } = connection();
    const seen = [];
    const listener = { cancellation: {}, notify: (_, { progress }) => seen.push(progress) };
    const answer = rpc.request('tools/call', () => ({}), LIMITS, {}, listener);
    for (const [progress, data] of [LARGE, '0', LARGE, '0'].entries()) {
      const params = `{"progressToken":1,"progress":${progress},"data":${data}}`;
      rpc.receive(`{"jsonrpc":"2.0","method":"notifications/progress","params":${params}}`, 1, via);
    }
    reply(1, '"done"', via);
    rpc.lose('exited');
    expect(await answer).toMatchObject({ reply: { result: 'done' } });
    expect(seen).toEqual([0, 1, 2, 3]);
  },
);
