import { estimateInputTokens, findRoute, printRequest, readRequest, ReplyInspector } from '#llm';

const formatOf = (path) =>
  findRoute(path === 'messages' ? 'anthropic' : 'openai', 'POST', `/v1/${path}`).format;
const bodyOf = (request) => Buffer.from(typeof request === 'string' ? request : JSON.stringify(request));
const thinking = (budget_tokens) => ({ type: 'enabled', budget_tokens });

test.each([
  ['chat/completions', {}, undefined, 1],
  ['chat/completions', { max_tokens: null, n: null }, undefined, 1],
  ['chat/completions', { max_tokens: 900, max_completion_tokens: 10, n: 3 }, 900, 3],
  ['chat/completions', '{"max_tokens":900.0,"n":"4"}', 900, 4],
  ['chat/completions', { max_tokens: -1, max_completion_tokens: 10, n: -2 }, undefined, 1],
  [
    'chat/completions',
    { max_tokens: 1e308, n: 'Infinity' },
    Number.MAX_SAFE_INTEGER,
    Number.MAX_SAFE_INTEGER,
  ],
  ['responses', { max_output_tokens: 900 }, 900, 1],
  ['messages', { max_tokens: 0 }, 0, 1],
  ['messages', { max_tokens: 10, fallbacks: [{ max_tokens: 900 }, {}] }, 900, 3],
])('the output limit of %s %j', (path, request, tokens, replies) => {
  const { fields } = readRequest(formatOf(path), bodyOf(request), 64);
  expect(formatOf(path).outputLimit(fields)).toMatchObject({ tokens, replies });
});

test.each([
  ['chat/completions', {}, { max_completion_tokens: 3000 }],
  ['chat/completions', { max_completion_tokens: null }, { max_completion_tokens: 3000 }],
  ['chat/completions', { max_tokens: -1 }, { max_tokens: 3000 }],
  ['chat/completions', { max_tokens: 9000, max_completion_tokens: 10 }, { max_tokens: 3000 }],
  ['responses', { max_output_tokens: 9000 }, { max_output_tokens: 3000 }],
  ['messages', { max_tokens: 9000, thinking: thinking(2000) }, { max_tokens: 3000 }],
  [
    'messages',
    { max_tokens: 9000, thinking: thinking(8000) },
    { max_tokens: 3000, thinking: thinking(1500) },
  ],
  [
    'messages',
    { max_tokens: 10, fallbacks: [{ max_tokens: 9000 }, {}] },
    { fallbacks: [{ max_tokens: 3000 }, {}] },
  ],
])('lowering the limit of %s %j changes nothing else', (path, fields, changes) => {
  const request = { model: 'm', system: 'Long prose. '.repeat(50), ...fields };
  const [format, body] = [formatOf(path), bodyOf(request)];
  const sent = printRequest(format, body, readRequest(format, body, 64), [], 3000);
  expect(JSON.parse(Buffer.concat(sent).toString())).toEqual({ ...request, ...changes });
});

const step = (type, input_tokens, output_tokens) => ({ type, input_tokens, output_tokens });
test.each([
  ['chat/completions', { prompt_tokens: 10, completion_tokens: 5, total_tokens: 115 }, 10, 105],
  ['chat/completions', { prompt_tokens: 10, completion_tokens: 5, total_tokens: 0 }, 10, 5],
  ['responses', { input_tokens: 10, output_tokens: 5, total_tokens: 115 }, 10, 105],
  ...[
    [[step('message', 10, 5)], 10, 5],
    [[step('compaction', 900, 70), step('message', 10, 5)], 910, 75],
    [[step('advisor_message', 900, 70)], 910, 75],
    [[step('message', 20, 1), step('fallback_message', 10, 5)], 30, 6],
  ].map(([iterations, ...counts]) => [
    'messages',
    { input_tokens: 10, output_tokens: 5, iterations },
    ...counts,
  ]),
])('the usage of %s %j is counted in full, and once', async (path, usage, input, output) => {
  const inspector = new ReplyInspector({ request: {}, maxDepth: 64 });
  await formatOf(path).filter({ usage }, inspector);
  expect(inspector.usage).toMatchObject({ input, output });
});

test('an image is not estimated by the length of its base64', () => {
  const data = 'A'.repeat(4_000_000);
  for (const part of [{ source: { type: 'base64', data } }, { image_url: `data:image/png;base64,${data}` }])
    expect(estimateInputTokens(bodyOf(part))).toBeLessThan(2100);
  expect(estimateInputTokens(bodyOf({ text: `base64 ${data}` }))).toBeGreaterThan(1_000_000);
});
