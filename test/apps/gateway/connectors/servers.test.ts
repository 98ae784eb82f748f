import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { compileSanitizer } from '#redaction';
import { eventually } from '../../../support/eventually.ts';
import { tempFolder } from '../../../support/folders.ts';
import { stdioServer } from '../../../support/mcp.ts';
import { connect, httpServer } from './setup.ts';

const bin = (name) => resolve('node_modules/.bin', name);
const overHttp = async (...args) => ({ url: (await httpServer('sdk-server', '--http', ...args)).url });

test('the filesystem server works, and its folder is not taken for a secret', async () => {
  const folder = (process.env.TEST_FOLDER = tempFolder());
  writeFileSync(join(folder, 'a.txt'), 'Malmö 📦');
  const { connectors, result } = connect({
    fs: { command: bin('mcp-server-filesystem'), args: ['${TEST_FOLDER}'] },
  });

  const read = await result('fs.read_text_file', { path: join(folder, 'a.txt') });
  expect(read.structuredContent).toEqual({ content: 'Malmö 📦' });
  expect((await result('fs.list_allowed_directories')).content[0].text).toContain(folder);
  expect(connectors.find('default', 'fs.read_text_file')).toMatchObject({
    name: 'fs.read_text_file',
    connector: 'fs',
    inputSchema: { required: ['path'] },
    definition: { name: 'read_text_file', outputSchema: { type: 'object' } },
  });
});

test.each(['a.png', 'a.wav', 'a.bin'])(
  "a sanitizer keeps the filesystem server's base64 of %s",
  async (name) => {
    const folder = tempFolder();
    const base64 = `AAA/AKIAIOSFODNN7EXAMPLE/${'A'.repeat(175)}`;
    writeFileSync(join(folder, name), base64, 'base64');
    const { result } = connect({ fs: { command: bin('mcp-server-filesystem'), args: [folder] } });
    const read = await result('fs.read_media_file', { path: join(folder, name) });
    expect(JSON.stringify(read.structuredContent)).toContain(base64);
    expect(compileSanitizer({ presets: ['aws_access_key'] })(read)).toBe(read);
  },
);

test('the everything server works, and a call that asks for a task is answered in place', async () => {
  const { result } = connect({ all: { command: bin('mcp-server-everything'), args: ['stdio'] } });
  expect(await result('all.echo', { message: 'hi' }, { task: { ttl: 1000 } })).toEqual({
    content: [{ type: 'text', text: 'Echo: hi' }],
  });
  const long = await result('all.trigger-long-running-operation', { duration: 0.2, steps: 2 });
  expect(long.content[0].text).toContain('completed');
});

test.each([
  ['stdio, all protocol versions', (...args) => stdioServer('sdk-server', ...args)],
  ['stdio, modern only', (...args) => stdioServer('sdk-server', '--era', 'modern', ...args)],
  ['HTTP, all protocol versions', overHttp],
  ['HTTP, modern only', (...args) => overHttp('--era', 'modern', ...args)],
  ['HTTP, legacy sessions', (...args) => overHttp('--era', 'legacy', ...args)],
])('a server on the official SDK works over %s', async (_name, start) => {
  const log = join(tempFolder(), 'calls');
  const { result, names } = connect({ up: await start('--log', log) });

  const numbers = Array.from({ length: 20 }, (_, n) => ({ n }));
  const echoes = await Promise.all(numbers.map((args) => result('up.echo', args)));
  expect(echoes.map((echo) => echo.structuredContent)).toEqual(numbers);

  await result('up.record', { once: true });
  expect(readFileSync(log, 'utf8')).toBe('{"once":true}\n');
  expect((await result('up.big', { bytes: 3 * 2 ** 20 })).content[0].text).toHaveLength(3 * 2 ** 20);
  expect((await result('up.slow', { ms: 100, progress_ms: 20 })).content[0].text).toBe('done');
  for (const city of ['Oslo', 'Malmö', ' padded ', 'two\r\nlines', '=?base64?eA==?=', '']) {
    expect((await result('up.locate', { city })).content[0].text).toBe(city);
  }

  await result('up.add_tool', { name: 'new.tool' });
  await eventually(async () => expect(await names()).toContain('up.new.tool'));
  expect((await result('up.new.tool')).content[0].text).toBe('new.tool');
});
