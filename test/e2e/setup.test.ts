import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { runCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { seededDataDir } from '../support/folders.ts';
import { scratchHome } from '../support/home.ts';

const program = new URL(
  '../../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
  import.meta.url,
);
const everything = { command: process.execPath, args: [fileURLToPath(program), 'stdio'] };
const { folder, env } = scratchHome();

let dataDir;
const callward = (...args) => runCli([...args, '--data-dir', dataDir], { env, cwd: folder });
afterAll(() => callward('down'));

async function open(entry) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'Ada' } }));
  await client.connect(new StdioClientTransport({ ...entry, stderr: 'ignore' }));
  return client;
}

test('after setup, racing clients start one stack, and a moved server has all that it had', async () => {
  dataDir = await seededDataDir();
  const settings = join(folder, '.claude.json');
  writeFileSync(settings, JSON.stringify({ mcpServers: { 'every.thing': everything } }));
  expect((await callward('setup', '--yes', '--no-start')).code).toBe(0);
  const moved = JSON.parse(readFileSync(settings, 'utf8')).mcpServers['every.thing'];

  const clients = await Promise.all([everything, moved, moved, moved].map(open));
  const [direct, client] = clients;
  try {
    expect(readdirSync(join(dataDir, 'starts'))).toEqual(['1']);
    for (const ask of [
      (each) => each.listPrompts(),
      (each) => each.listResources(),
      (each) => each.getPrompt({ name: 'args-prompt', arguments: { city: 'Lund' } }),
      (each) => each.readResource({ uri: 'demo://resource/static/document/features.md' }),
      (each) => each.callTool({ name: 'get-sum', arguments: { a: 1, b: 2 } }),
      (each) => each.callTool({ name: 'trigger-elicitation-request', arguments: {} }),
    ]) {
      expect(await ask(client)).toEqual(await ask(direct));
    }
    const steps = [];
    await client.callTool(
      { name: 'trigger-long-running-operation', arguments: { duration: 0.6, steps: 3 } },
      { onprogress: ({ progress }) => steps.push(progress) },
    );
    expect(steps.slice(0, 2)).toEqual([1, 2]);

    const { hooks } = JSON.parse(readFileSync(join(folder, '.claude/settings.json'), 'utf8'));
    const call = { tool_name: 'mcp__every_thing__echo', tool_input: { message: 'hi' }, tool_use_id: '1' };
    const input = JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 'one', cwd: folder, ...call });
    execSync(hooks.PreToolUse[0].hooks[0].command, { input, env: { HOME: folder } });
    await eventually(async () =>
      expect((await callward('events')).stdout).toContain('claude-code-one  every-thing.echo'),
    );

    expect(await callward('status')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/is running.*Claude Code +protected/s),
    });
    expect(await callward('up', '--detach')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already'),
    });
    expect((await callward('down')).stdout).toContain('has stopped');
    expect((await callward('status')).code).toBe(1);
  } finally {
    await Promise.all(clients.map((each) => each.close()));
  }

  writeFileSync(join(dataDir, 'callward.yaml'), 'conectors: {}');
  expect(await callward('up', '--detach')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('conectors'),
  });
}, 120_000);
