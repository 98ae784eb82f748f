import assert from 'node:assert/strict';
import fc from 'fast-check';
import { findRoute, StreamFilter, ReplyInspector, UnreadableReply } from '#llm';
import { Refusal } from '#refusal';
import { modelClients } from '../support/model-clients.ts';
import { printEvent, replies } from '../support/model-replies.ts';
import { damaged, disordered } from './damage.ts';
import { cuts, fuzz, mutated, oneOf, piecesOf } from './fuzz.ts';
import { JSON_TOKENS } from './json-texts.ts';

const parts = fc.array(
  oneOf(
    'Hi é😀',
    { thinking: 'Hm' },
    ...['get', 'drop', 'mail'].flatMap((name) => [
      { name, args: { of: name } },
      { name, args: {} },
    ]),
  ),
  { minLength: 1, maxLength: 3 },
);

/** `released` gathers the calls that the judge let through. */
function newInspector(released = new Set()) {
  async function evaluate({ name, args }) {
    if (args instanceof Refusal || name === 'drop') return new Refusal('FIREWALL_BLOCKED', 'No.');
    const cleaned = name === 'mail' ? { clean: true } : args;
    released.add(JSON.stringify([name, cleaned]));
    return cleaned;
  }
  return new ReplyInspector({ request: {}, evaluate, maxDepth: 64, saveOutputs: async () => {} });
}

describe.each([
  ['chat', 'openai', '/chat/completions'],
  ['responses', 'openai', '/responses'],
  ['messages', 'anthropic', '/v1/messages'],
])('%s', (api, vendor, path) => {
  const { format } = findRoute(vendor, 'POST', path);
  const printed = (events) => events.map((event) => printEvent(event ?? 'null')).join('');

  async function filtered(text, sizes, inspector) {
    const filter = new StreamFilter(format, inspector, 1e6);
    let sent = '';
    try {
      for (const piece of piecesOf(Buffer.from(text), sizes))
        await filter.feed(piece, (out) => (sent += out));
      filter.end();
      return sent;
    } catch (error) {
      if (!(error instanceof UnreadableReply)) throw error;
      return sent + filter.failure(new Refusal('UPSTREAM_FAILED', error.message));
    }
  }

  /** A client that throws runs nothing. */
  async function assertClientSeesOnly(released, body, stream) {
    const headers = { 'content-type': stream ? 'text/event-stream' : 'application/json' };
    const fetch = async () => new Response(body, { headers });
    const ask = modelClients[api]({ apiKey: 'k', baseURL: 'http://127.0.0.1', fetch, logLevel: 'off' });
    const { calls } = await ask([], { stream }).catch(() => ({ calls: [] }));
    for (const { name, args } of calls)
      assert(released.has(JSON.stringify([name, args])), `${name} in ${body}`);
  }

  const events = parts.map((each) => replies[api](each).events);

  fuzz(
    "whatever a stream holds, the vendor's client sees only calls that were released",
    200,
    disordered(damaged(events)),
    async (all) => {
      const released = new Set();
      await assertClientSeesOnly(
        released,
        await filtered(printed(all), [Infinity], newInspector(released)),
        true,
      );
    },
  );

  fuzz(
    'and so for a whole reply',
    100,
    damaged(parts.map((each) => replies[api](each).whole)),
    async (reply) => {
      const released = new Set();
      await format.filter(reply, newInspector(released));
      await assertClientSeesOnly(released, JSON.stringify(reply), false);
    },
  );

  const bytes = mutated(events.map(printed), [...JSON_TOKENS, '\r', '\n\n', '\ndata: ', '\nevent: ']);

  fuzz(
    'damaged bytes give the same output however they are cut',
    200,
    fc.tuple(bytes, cuts),
    async ([text, sizes]) =>
      assert.equal(
        await filtered(text, sizes, newInspector()),
        await filtered(text, [Infinity], newInspector()),
      ),
  );
});
