import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { checkConfig, loadConfig } from '#config';
import { runCli } from '../../support/cli.ts';
import { tempFolder, writeConfig } from '../../support/folders.ts';

const sample = readFileSync(new URL('../../fixtures/mcp.json', import.meta.url), 'utf8');

async function init(settings, from = 'mcp.json', dataDir = join(tempFolder(), 'data')) {
  const cwd = tempFolder();
  mkdirSync(dirname(join(cwd, from)), { recursive: true });
  writeFileSync(join(cwd, from), typeof settings === 'string' ? settings : JSON.stringify(settings));
  const file = join(cwd, 'callward.yaml');
  const result = await runCli(['init', '--from', from, '--data-dir', dataDir], { cwd });
  return { ...result, cwd, dataDir, file, written: () => parse(readFileSync(file, 'utf8')) };
}

test('with nothing to import it writes a config that loads, its examples too, and never overwrites one', async () => {
  const cwd = tempFolder();
  const file = join(cwd, 'callward.yaml');
  const { code, stdout, stderr } = await runCli(['init'], { cwd });
  expect(code).toBe(0);
  expect(JSON.parse(stdout).mcpServers.callward.args).toContain('connect');
  expect(stderr).toContain('callward up');
  expect(loadConfig(file, ['policies']).policies).toMatchObject([{ name: 'balanced', is_default: true }]);

  const examples = /^( *)# ( *(?:connectors:$|rules:$| \S.*| {2,}.*))/gm;
  writeFileSync(file, readFileSync(file, 'utf8').replace(examples, '$1$2').replace('${CRM_TOKEN}', 'x'));
  const edited = loadConfig(file, ['connectors', 'policies']);
  expect(Object.keys(edited.connectors)).toEqual(['fs', 'crm']);
  expect(edited.policies[0].rules.at(-1).label).toBe('no keys leave');

  writeFileSync(file, 'mine');
  expect(await runCli(['init'], { cwd })).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('already exists'),
  });
  expect(readFileSync(file, 'utf8')).toBe('mine');

  const linked = tempFolder();
  symlinkSync(join(linked, 'elsewhere'), join(linked, 'callward.yaml'));
  expect((await runCli(['init'], { cwd: linked })).code).toBe(2);
});

test('a file with a BOM, CRLF, comments and trailing commas is imported, and its secret stays private', async () => {
  const edited = sample.replace('"files"', '// mine\n/* too */ "files"').replace('notes"]', 'notes",],');
  const { file, written, stdout, stderr } = await init(`\ufeff${edited.replaceAll('\n', '\r\n')}`);
  const { files, crm } = JSON.parse(sample).mcpServers;
  expect(written().connectors).toEqual({
    files,
    crm: {
      url: crm.url,
      headers: { Authorization: expect.stringMatching(/^Bearer \$\{file:.*crm\.authorization\}$/) },
    },
  });
  checkConfig(file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(stdout + stderr).not.toContain('made-up-secret');
});

test('secrets go to private files in the data folder, and each server still gets its values', async () => {
  const random = ['q7Zk', '2mX9', 'vB4n', 'L8cR', '1tY6', 'wE3s'].join('');
  const local = {
    command: 'server',
    args: [
      '--api-key',
      'hidden-1',
      '--token=hidden-2',
      '--no-auth',
      '--port',
      '8080',
      '-e',
      'DB_PASS=hidden 3',
      '--header',
      'Authorization: Bearer hidden-4',
      'postgres://me:hidden-5@db/shop',
      random,
      'run --password hidden-6 --fast',
      '--key',
      'mcp.json',
      '@scope/server-filesystem@2025.8.21',
    ],
    env: {
      API_TOKEN: 'hidden-7 ${a}\nline',
      HEADERS: '{"Authorization": "Bearer hidden-8", "Version": "2022-06-28"}',
      DATABASE: 'Server=db;Password=hidden-9;Encrypt=true',
      USE_AUTH: 'true',
      TEAM_ID: 'T1a2b3c4d5e6f7g8h9i0j1k2',
    },
  };
  const remote = {
    url: `https://a.example/s/${random}/mcp?profile=work&api_key=hidden-10`,
    headers: { 'X-Api-Key': 'hidden-11', 'X-Team': 'sales' },
  };
  const { file, dataDir, written, stdout, stderr } = await init({ mcpServers: { local, remote } });
  expect(readFileSync(file, 'utf8') + stdout + stderr).not.toMatch(new RegExp(`hidden|${random}`));
  expect(written().connectors.local.env).toMatchObject({ USE_AUTH: 'true', TEAM_ID: local.env.TEAM_ID });

  // Another project with the same servers leaves these files alone.
  const [folder] = readdirSync(join(dataDir, 'secrets')).map((name) => join(dataDir, 'secrets', name));
  await init(
    { mcpServers: { remote: { ...remote, headers: { 'X-Api-Key': 'other' } } } },
    'mcp.json',
    dataDir,
  );
  const files = readdirSync(folder).map((name) => join(folder, name));
  expect(files).toHaveLength(14);
  expect([dataDir, folder, ...files].filter((path) => statSync(path).mode & 0o077)).toEqual([]);

  const { connectors } = loadConfig(file, ['connectors']);
  const expanded = (values) => Object.values(values).map((value) => value.expand().text);
  expect(expanded(connectors.local.server.args)).toEqual(local.args);
  expect(expanded(connectors.local.server.env)).toEqual(Object.values(local.env));
  expect(expanded(connectors.remote.server.headers)).toEqual(Object.values(remote.headers));
  expect(connectors.remote.server.url.expand().text).toBe(remote.url);
});

test('if the secrets cannot be kept, no config is left that refers to them', async () => {
  const { code, stderr, cwd } = await init(sample, 'mcp.json', 'mcp.json/data');
  expect([code, stderr]).toEqual([2, expect.stringContaining('as the data folder')]);
  expect(readdirSync(cwd)).toEqual(['mcp.json']);
});

test("VS Code's file: its key, its folder and its variables", async () => {
  const server = {
    command: './bin/server',
    args: [
      '${workspaceFolder}/a',
      '${env:INIT_A}',
      '${input:api-key}',
      '${INIT_B:-7}',
      'Hi ${name} ${',
      'X:${OWN}',
      8080,
      '1.10',
    ],
    env: { OWN: '${INIT_C}', DEBUG: true },
  };
  const { cwd, file, written, stdout, stderr } = await init(
    { servers: { a: server, b: { command: 'x', cwd: 'sub' } } },
    '.vscode/mcp.json',
  );
  expect(Object.keys(JSON.parse(stdout))).toEqual(['servers']);
  expect(stderr).toContain('INIT_A, API_KEY, INIT_C');
  expect(written().connectors.b.cwd).toBe(join(cwd, 'sub'));

  Object.assign(process.env, { INIT_A: 'a', API_KEY: 'key', INIT_C: 'c' });
  const loaded = loadConfig(file, ['connectors']).connectors.a.server;
  expect(loaded.cwd).toBe(cwd);
  expect(loaded.args.map((arg) => arg.expand().text)).toEqual([
    `${cwd}/a`,
    'a',
    'key',
    '7',
    'Hi ${name} ${',
    'X:${OWN}',
    '8080',
    '1.10',
  ]);
  expect(loaded.env.OWN.expand().text).toBe('c');
});

test('each server is imported under a name that works, or skipped with the reason', async () => {
  const { file, written, stderr } = await init(
    {
      mcpServers: {
        'My Server': { command: 'npx -y thing', autoApprove: [], disabledTools: ['wipe'] },
        'my.server': { command: ' b ', includeTools: ['read'] },
        my__server: { serverUrl: 'https://a.example/mcp' },
        ['__proto__']: { command: 'c' },
        '天気\u001b[2J': { command: 'd', args: null, env: {} },
        off: { command: 'e', disabled: true },
        old: { url: 'https://a.example/sse' },
        callward: { command: 'callward', args: ['connect'] },
        empty: {},
        wrong: { command: 'f', args: 'secret-word' },
        login: { url: 'https://me:secret-word@a.example/mcp', headers: { Key: '${KEY}' } },
      },
    },
    'settings/mcp.json',
  );
  checkConfig(file);
  const { connectors, contexts } = written();
  expect(Object.keys(connectors)).toEqual(['My-Server', 'my-server', 'my-server-2', 'proto', '2J']);
  expect(connectors['My-Server']).toEqual({
    command: 'npx',
    args: ['-y', 'thing'],
    cwd: join(dirname(file), 'settings'),
  });
  expect(connectors['my-server'].command).toBe('b');
  expect(contexts[0].deny_list).toEqual(['My-Server.wipe']);
  expect(contexts[0].capabilities.slice(0, 2)).toEqual([
    { tool_pattern: 'My-Server.*' },
    { tool_pattern: 'my-server.read' },
  ]);
  for (const line of [
    'imported "My Server" as My-Server, without "autoApprove"',
    'skipped "off": it is disabled',
    'skipped "old": it uses the HTTP+SSE transport',
    'skipped "callward": it is Callward itself',
    'skipped "empty": needs either "command" or "url"',
    'skipped "wrong": args:',
    'skipped "login": url: put credentials in "headers"',
  ]) {
    expect(stderr).toContain(line);
  }
  expect(stderr).not.toContain('secret-word');
  expect(stderr).not.toContain('\u001b');
});

test.each([
  ['{\n  "mcpServers": {\n    "a": secret-word\n', /mcp\.json:3:10: not valid JSON/],
  ['{"tools": []}', /has no "mcpServers" or "servers" object/],
])('a file that cannot be imported writes nothing, case %#', async (text, message) => {
  const { code, stderr, cwd } = await init(text);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('secret-word');
  expect(readdirSync(cwd)).toEqual(['mcp.json']);
});

test("a policy's own rule can go ahead of its presets, or replace one of theirs by its label", () => {
  const rulesOf = (rules) =>
    loadConfig(writeConfig({ policies: [{ name: 'p', presets: ['block_ssrf_egress'], rules }] }), [
      'policies',
    ]).policies[0].rules;
  const [first, ...others] = rulesOf([]);
  expect(first).toMatchObject({ priority: -10, verdict: 'deny' });
  expect(rulesOf([{ priority: -20, label: first.label, verdict: 'audit' }])).toMatchObject([
    ...others,
    { priority: -20, verdict: 'audit' },
  ]);
});

test("Codex's TOML and opencode's layout are imported, and the entry is printed in the same form", async () => {
  const codex = await init(
    '[mcp_servers.crm]\nurl = "https://crm.example/mcp"\nbearer_token_env_var = "CRM"\ndisabled_tools = ["drop"]\n',
    '.codex/config.toml',
  );
  expect(codex.written()).toMatchObject({
    connectors: { crm: { headers: { Authorization: 'Bearer ${CRM}' } } },
    contexts: [{ deny_list: ['crm.drop'] }],
  });
  expect(codex.stdout).toMatch(/^\[mcp_servers.callward\]\ncommand = ".*"\nargs = \[/);

  const opencode = await init(
    { mcp: { db: { type: 'local', command: ['db', '--as', '{env:who}'] } } },
    'opencode.json',
  );
  expect(opencode.written().connectors).toEqual({ db: { command: 'db', args: ['--as', '${who}'] } });
  expect(JSON.parse(opencode.stdout).mcp.callward).toEqual({
    type: 'local',
    command: expect.arrayContaining(['connect']),
  });
});
