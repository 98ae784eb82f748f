import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { http, openAgent } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { runCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { tempFolder, writeConfig } from '../support/folders.ts';
import { stdioServer } from '../support/mcp.ts';
import { startStack } from '../support/stack.ts';

const [secret, module] = ['secret', 'middleware.mjs'].map((name) => join(tempFolder(), name));
// In a sandbox, its process id would not be the one that we see.
const mock = { ...stdioServer('mock-server'), confine: false };
const sdk = stdioServer('sdk-server');
const base = {
  connectors: { kept: sdk, gone: sdk, mock: { ...mock, env: { KEY: `\${file:${secret}}` } } },
  contexts: [{ name: 'agent', capabilities: [{ tool_pattern: '*' }] }],
};

let stack, agent;
beforeAll(async () => {
  writeFileSync(secret, 'first-secret-value');
  stack = await startStack({ config: base, flags: ['--workers', '2'] });
  agent = await openAgent(stack, { context: 'agent' });
});
afterAll(() => stack?.stop());

function reload(changes) {
  writeConfig({ ...base, ...changes }, stack.configFile);
  return runCli(['reload', '--data-dir', stack.dataDir]);
}
const text = async (tool, args?) => JSON.stringify((await agent.call(tool, args)).body);
const serverPid = async () => Number(/pid\W+(\d+)/.exec(await text('mock.inspect'))[1]);
const isRunning = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

test('`callward connectors` names the stdio servers that are not confined, and no others', async () => {
  await eventually(async () => {
    const { stdout } = await runCli(['connectors', '--data-dir', stack.dataDir]);
    expect(stdout).toMatch(
      /^gone {2}up.*\nkept {2}up.*\nmock {2}up.*\n( .* not confined: "confine" is false\n){2}$/,
    );
  });
});

test('connectors are added and removed, and calls in flight finish', async () => {
  await Promise.all(['kept', 'gone'].map((name) => agent.call(`${name}.echo`)));
  const inFlight = ['kept', 'gone'].map((name) => agent.call(`${name}.slow`, { ms: 4000 }));
  const { gone, ...others } = base.connectors;
  expect(await reload({ connectors: { ...others, fresh: gone } })).toMatchObject({
    code: 0,
    stdout: 'removed connectors.gone\nadded connectors.fresh\n',
  });
  expect((await agent.call('gone.echo')).code).toBe(2108);
  await eventually(async () => expect((await agent.call('fresh.echo')).status).toBe(200));
  expect(await Promise.all(inFlight)).toMatchObject([{ status: 200 }, { status: 200 }]);
});

test('new tool settings apply to the running server, and a new secret restarts it', async () => {
  await reload({});
  const pid = await serverPid();
  const tools = { raw: { present: { redact: ['ssn'] } } };
  const connectors = { ...base.connectors, mock: { ...base.connectors.mock, tools } };
  expect((await reload({ connectors })).stdout).toBe('changed connectors.mock\n');
  const result = { content: [], structuredContent: { name: 'Ada', ssn: '078-05-1120' } };
  const shown = await text('mock.raw', {
    messages: [`{"jsonrpc":"2.0","id":$ID,"result":${JSON.stringify(result)}}`],
  });
  expect([shown.includes('Ada'), shown.includes('078')]).toEqual([true, false]);
  expect(isRunning(pid)).toBe(true);

  writeFileSync(secret, 'second-secret-value');
  expect((await reload({ connectors })).stdout).toBe('changed connectors.mock\n');
  await eventually(() => expect(isRunning(pid)).toBe(false));
  await eventually(async () => expect(await serverPid()).not.toBe(pid));
});

test('middleware is loaded again, and one that fails leaves the gateway as it was', async () => {
  for (const word of ['first', 'second']) {
    writeFileSync(module, `export default (call) => call.refuse('${word}');`);
    await reload({ middleware: [module] });
    expect(await text('kept.echo')).toContain(word);
  }
  writeFileSync(module, 'export default 1;');
  expect(await reload({ middleware: [module], connectors: {} })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/gateway keeps its config: .*default export/),
  });
  expect(await text('kept.echo')).toContain('second');
});

test('local tools, skills, providers and issuers follow the file', async () => {
  const { token } = await openBearer(stack, 'agent');
  const ask = async (tool_name) =>
    (await http('POST', `${stack.gatewayUrl}/v1/evaluate`, { token, body: { tool_name, args: {} } })).body
      .code;
  const issuer = { issuer: 'http://127.0.0.1:1', audience: 'agents', contexts: [{ context: 'agent' }] };
  const { stderr } = await reload({
    local_tools: { typed: { input_schema: { type: 'object', required: ['path'] } } },
    skills: { risky: ['shell'] },
    policies: [{ name: 'p', is_default: true, rules: [{ skill_name_glob: 'risky', verdict: 'deny' }] }],
    providers: { model: { api: 'openai', url: 'http://127.0.0.1:1/v1' } },
    oauth: { url: 'https://callward.example', issuers: [issuer] },
  });
  expect(stderr).toBe('');
  expect([await ask('typed'), await ask('shell')]).toEqual([2104, 2100]);
  expect((await http('GET', `${stack.gatewayUrl}/llm/model/unknown`, { token })).text).toContain('/unknown');
  expect((await http('GET', `${stack.gatewayUrl}/.well-known/oauth-protected-resource`)).status).toBe(200);
});

test('a limit that needs a restart is named each time, and a bad file changes nothing', async () => {
  const limits = { request_bytes: 1000 };
  await reload({ limits });
  expect((await reload({ limits })).stdout).toBe('limits.request_bytes changes only with a restart\n');
  expect(await reload({ connectors: { broken: {} } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('connectors.broken'),
  });
  expect((await agent.call('kept.echo', { text: 'x'.repeat(2000) })).status).toBe(200);
});
