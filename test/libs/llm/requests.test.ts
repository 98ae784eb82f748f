import { parseJson } from '#json';
import { findRoute, readRequest } from '#llm';

function read(path, body) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const { format } = findRoute(path === 'messages' ? 'anthropic' : 'openai', 'POST', `/v1/${path}`);
  return readRequest(format, text, parseJson(text));
}

const fn = (name) => ({ type: 'function', name });
const addition = { type: 'tool_addition', tool: { type: 'tool_definition', definition: { name: 'a' } } };

test.each([
  [
    'chat/completions',
    {
      tools: [
        { type: 'function', function: { name: 'a' } },
        { type: 'custom', custom: { name: 'b' } },
      ],
    },
    'a b',
  ],
  ['chat/completions', { functions: [{ name: 'a' }], web_search_options: {} }, 'a hosted:web_search'],
  [
    'responses',
    { tools: [{ type: 'namespace', name: 'crm', tools: [fn('a')] }, { type: 'computer_use_preview' }] },
    'crm__a computer',
  ],
  [
    'responses',
    { tools: [{ type: 'shell' }, { type: 'shell', environment: { type: 'container_auto' } }] },
    'shell hosted:shell',
  ],
  ['responses', { tools: [{ type: 'web_search_preview_2025_03_11' }] }, 'hosted:web_search'],
  [
    'responses',
    { tools: [{ type: 'mcp', server_label: 's', allowed_tools: ['a'] }] },
    'hosted:mcp hosted:s__a',
  ],
  [
    'responses',
    {
      input: [
        { type: 'additional_tools', tools: [fn('a')] },
        { type: 'tool_search_output', tools: [fn('b')] },
      ],
    },
    'a b',
  ],
  [
    'responses',
    { input: [{ type: 'configuration_update', tools: { replace: [fn('a')], add: [fn('b')] } }] },
    'a b',
  ],
  [
    'messages',
    {
      tools: [
        { name: 'a' },
        { type: 'bash_20250124', name: 'bash' },
        { type: 'web_fetch_20250910', name: 'x' },
      ],
    },
    'a bash hosted:web_fetch',
  ],
  [
    'messages',
    { mcp_servers: [{ name: 's' }], tools: [{ type: 'browser_toolset_20260801' }] },
    'browser_toolset hosted:mcp',
  ],
  [
    'messages',
    { messages: [{ content: [addition, { type: 'compaction', tool_changes: [addition] }] }] },
    'a a',
  ],
])('%s %j offers %s', (path, body, names) => {
  expect(read(path, body).tools.map(({ name, hosted }) => (hosted ? `hosted:${name}` : name))).toEqual(
    names.split(' '),
  );
});

test.each([
  ['chat/completions', { tools: [{ type: 'teleport' }] }, 'type "teleport"'],
  ['chat/completions', { tools: { type: 'function' } }, 'not a list'],
  ['chat/completions', { tools: [{ type: 'function', function: {} }] }, 'without a name'],
  ['chat/completions', { Tools: [] }, '"Tools"'],
  ['chat/completions', '{"tools":[{"type":"teleport"}],"t\\u006fols":[]}', 'same key twice'],
  ['chat/completions', [], 'not a JSON object'],
  ['responses', { prompt: { id: 'p' } }, '"prompt"'],
  ['responses', { background: true }, '"background"'],
  ['messages', { thread: {} }, '"thread"'],
  ['messages', { tools: [{ type: 'teleport_20270101', name: 'a' }] }, '"teleport_20270101"'],
])('%s %j is refused: %s', (path, body, words) => {
  expect(read(path, body).message).toContain(words);
});

test.each([
  'GET /responses/r1',
  'POST /batches',
  'GET /models/../files',
  'GET /models/..',
  'POST /v1/messages',
  'DELETE /models/m',
])('%s is not a route to OpenAI', (route) =>
  expect(findRoute('openai', ...route.split(' '))).toBeUndefined(),
);
