import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as v2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { openBearer } from '../support/bearer.ts';
import { eventually } from '../support/eventually.ts';
import { tempFolder } from '../support/folders.ts';
import { startStack } from '../support/stack.ts';

const folder = realpathSync(tempFolder());
const reference = (name, ...args) => ({
  command: process.execPath,
  args: [
    createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`),
    ...args,
  ],
});
const info = { name: 'test', version: '1' };
const opened = [];
let stack;

beforeAll(async () => {
  writeFileSync(join(folder, 'notes.md'), 'Buy tea.');
  stack = await startStack({
    config: {
      connectors: {
        fs: reference('filesystem', folder),
        rooted: { ...reference('filesystem', folder), roots: true },
        memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } },
        everything: { ...reference('everything', 'stdio'), sampling: true, roots: true },
      },
      contexts: [
        {
          name: 'agent',
          deny_list: ['fs.move_file', 'everything.gzip-file-as-resource'],
          capabilities: [{ tool_pattern: 'rooted.*', path_allowlist: [folder] }, { tool_pattern: '*' }],
        },
      ],
    },
  });
});

afterAll(async () => {
  await Promise.all(opened.map((client) => client.close()));
  await stack?.stop();
});

async function connect(client, Transport, path) {
  const headers = { authorization: `Bearer ${(await openBearer(stack, 'agent')).token}` };
  await client.connect(new Transport(new URL(stack.gatewayUrl + path), { requestInit: { headers } }));
  opened.push(client);
  return client;
}

describe.each([
  ['1.x', (path) => connect(new Client(info), StreamableHTTPClientTransport, path)],
  ['2.x', (path) => connect(new v2.Client(info), v2.StreamableHTTPClientTransport, path)],
  [
    '2.x, modern',
    (path) =>
      connect(
        new v2.Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
        v2.StreamableHTTPClientTransport,
        path,
      ),
  ],
])('the official client %s', (version, open) => {
  test('works with the filesystem, memory and everything servers on one URL', async () => {
    const client = await open('/mcp');
    const call = (name, args) => client.callTool({ name, arguments: args });
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name === 'fs__read_text_file').outputSchema).toBeDefined();

    const path = join(folder, 'notes.md');
    expect((await call('fs__read_text_file', { path })).structuredContent).toEqual({ content: 'Buy tea.' });
    const entities = [{ name: version, entityType: 'client', observations: [] }];
    await call('memory__create_entities', { entities });
    expect((await call('memory__open_nodes', { names: [version] })).structuredContent.entities).toEqual(
      entities,
    );
    expect((await call('everything__get-sum', { a: 2, b: 3 })).content[0].text).toContain('5');
    expect(await call('fs__move_file', { source: path, destination: `${path}.old` })).toMatchObject({
      isError: true,
      _meta: { 'callward/error': { code: 2001 } },
    });
  });

  test("gets one connector's resources, prompts, completions and progress", async () => {
    const client = await open('/mcp/everything');
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
    expect((await client.listResourceTemplates()).resourceTemplates).not.toEqual([]);
    expect(
      (await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Lund' } })).messages[0].content.text,
    ).toContain('Lund');
    const ref = { type: 'ref/prompt', name: 'completable-prompt' };
    expect(
      (await client.complete({ ref, argument: { name: 'department', value: 'E' } })).completion.values,
    ).toEqual(['Engineering']);

    const onprogress = import.meta.jest.fn();
    const request = { name: 'trigger-long-running-operation', arguments: { duration: 0.3, steps: 3 } };
    await client.callTool(request, ...(version === '1.x' ? [undefined] : []), { onprogress });
    expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 3 });
  });
});

test('the everything server can ask a client for input, a sample and its roots', async () => {
  const client = new Client(info, { capabilities: { elicitation: {}, sampling: {}, roots: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { name: 'Mira' } }));
  client.setRequestHandler(CreateMessageRequestSchema, () => ({
    model: 'none',
    role: 'assistant',
    content: { type: 'text', text: 'A sample.' },
  }));
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(folder).href }] }));
  await connect(client, StreamableHTTPClientTransport, '/mcp/everything');
  const said = async (name, args = {}) => JSON.stringify(await client.callTool({ name, arguments: args }));
  await eventually(async () => expect(await said('trigger-elicitation-request')).toContain('Mira'));
  expect(await said('trigger-sampling-request', { prompt: 'Hello' })).toContain('A sample.');
  expect(await said('get-roots-list')).toContain(folder);
});

test("a client's roots replace the file server's folders for that client alone, and only within its context", async () => {
  const inner = join(folder, 'inner');
  mkdirSync(inner);
  let root = inner;
  const client = new Client(info, { capabilities: { roots: { listChanged: true } } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  await connect(client, StreamableHTTPClientTransport, '/mcp/rooted');
  const foldersOf = async (each) =>
    (await each.callTool({ name: 'list_allowed_directories' })).content[0].text.split('\n').slice(1);
  await eventually(async () => expect(await foldersOf(client)).toEqual([inner]));
  expect(
    await foldersOf(await connect(new Client(info), StreamableHTTPClientTransport, '/mcp/rooted')),
  ).toEqual([folder]);

  root = realpathSync(tempFolder());
  await client.sendRootsListChanged();
  expect([await foldersOf(client), await foldersOf(client)]).toEqual([[folder], [folder]]);
});
