import { readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { causeOf, explain, numbered, runTests, testFileSchema, ToolCatalog } from '#authoring';
import { loadPolicyConfig } from '#config';
import { compileContext, compilePolicy, dryRun, flowStateOf } from '#policy';
import { callIdIn, errorNameOf } from '#refusal';
import { writeConfig } from '../../support/folders.ts';

const ID = '019b8a2c-7d3e-7abc-8def-0123456789ab';
const ANY = { tool_pattern: '*' };
const resolve = async (names) => new Map(names.map((name) => [name, ['10.0.0.7']]));

/** Has a call refused under a config file, and explains it. */
async function refuse({
  capability = {},
  context = {},
  policy = {},
  tool = 'x.run',
  args,
  cwd,
  labels = [],
}) {
  const file = writeConfig({});
  const written = { name: 'c', policy: 'p', capabilities: [{ ...ANY, ...capability }], ...context };
  writeFileSync(file, stringify({ contexts: [written], policies: [{ name: 'p', ...policy }] }));
  const config = loadPolicyConfig(file);
  const [{ workspace, ...own }] = config.contexts;
  const rules = { context: own, policy: numbered(config.policies[0]) };
  const catalog = new ToolCatalog(config.tools, workspace);
  const call = catalog.prepare({ tool, args, cwd });
  const compiled = { context: compileContext(own), policy: compilePolicy(rules.policy) };
  const decide = () => dryRun(compiled, 'mcp', call, { flow: flowStateOf({ session_has: labels }) });
  call.addresses = await resolve(decide().unresolved);
  const { refusal, verdict, stage, rule, reason, matched, capability: pattern } = decide();
  const event = {
    workspace,
    tool_name: tool,
    code: refusal?.code ?? 2101,
    rule_id: rule?.id,
    capability: pattern,
    argument: matched?.argument,
    list_entry: matched?.entry,
    verdict,
    stage,
    reason,
  };
  const evidence = { event, events: [event], rules, catalog, spent: 0, resolve, sent: { args, cwd } };
  const explained = (files) => explain({ ...evidence, files, labels: labels.map((label) => ({ label })) });
  const explanation = await explained({ context: file, policy: file });
  const line = readFileSync(file, 'utf8').split('\n')[explanation.decided_by.line - 1].trim();
  const failures = ({ test }) =>
    runTests(testFileSchema.parse(parse(test)), config).results.flatMap(({ failure }) => failure ?? []);
  return { ...explanation, line, failures, withoutFile: await explained({}) };
}

const deny = (rule) => ({ rules: [{ verdict: 'flag' }, { label: 'no', verdict: 'deny', ...rule }] });
const exception = (...clauses) => [{ tool_name_glob: 'x.run', args_match: { clauses } }];

test.each([
  [
    'the deny list',
    { context: { deny_list: ['a.b', 'x.run'] }, args: {} },
    '- x.run',
    [],
    { deny_list: ['a.b'] },
  ],
  [
    'no capability',
    { capability: { tool_pattern: 'y.*' }, args: {} },
    'capabilities:',
    [],
    [{ tool_pattern: 'x.run' }],
  ],
  [
    'a folder',
    { capability: { path_allowlist: ['/w'] }, args: { source: '/w/a', destination: '../o/b' }, cwd: '/w' },
    'path_allowlist:',
    ['destination'],
    [{ tool_pattern: 'x.run', path_allowlist: ['/w', '/o/b'] }],
  ],
  [
    'a denied path',
    { capability: { path_denylist: ['**/*.pem', '**/.env', '/etc/**'] }, args: { n: 1, path: '/w/.env' } },
    '- "**/.env"',
    ['path', '**/.env'],
    [{ path_denylist: ['**/*.pem', '/etc/**'] }],
  ],
  [
    'a command',
    { capability: { command_allowlist: ['ls'] }, args: { command: 'ls && git status' } },
    'command_allowlist:',
    ['command'],
    [{ command_allowlist: ['ls', 'git'], subcommand_allowlist: { git: ['status'] } }],
  ],
  [
    'a host',
    { capability: { domain_allowlist: ['a.example'] }, args: { url: 'https://b.example/x' } },
    'domain_allowlist:',
    ['url'],
    [{ domain_allowlist: ['a.example', 'b.example'] }],
  ],
  [
    'SQL',
    { capability: { sql: { tables: ['a'] } }, args: { sql: 'delete from b' } },
    'sql:',
    ['sql'],
    [{ sql: { statements: ['select', 'delete'], tables: ['a', 'b'] } }],
  ],
  [
    'a clause',
    {
      policy: deny({ args_match: { clauses: [{ path: '$.n', op: 'gt', value: 1 }] } }),
      args: { n: 2, 'a b': ['${X}'] },
    },
    '- label: no',
    ['n'],
    exception({ path: '$.n', value: 2 }, { path: '$["a b"][0]', value: '$${X}' }),
  ],
  [
    'a held command',
    {
      policy: deny({ verdict: 'pending_approval', runs: ['rm', 'git push'] }),
      args: { a: 1, command: 'git push' },
    },
    '- label: no',
    ['command', 'git push'],
    exception({ value: 1 }, { value: 'git push' }),
  ],
  [
    'an address',
    {
      policy: deny({ stage: 'egress', egress: { deny: ['b.example', '10.0.0.0/8'] } }),
      args: { url: 'https://inside.example' },
    },
    '- label: no',
    ['url', '10.0.0.0/8'],
    [{ stage: 'egress', verdict: 'audit' }],
  ],
  [
    'a label',
    { policy: deny({ session_has: ['untrusted'] }), args: { to: 'a@b.example' }, labels: ['untrusted'] },
    '- label: no',
    [],
    exception({ path: '$.to' }),
  ],
  [
    'the default',
    { policy: { default_verdict: 'deny' }, args: { a: 1 } },
    'default_verdict: deny',
    [],
    exception({ value: 1 }),
  ],
])(
  'a refusal for %s has its line, and a fix whose test passes only with it',
  async (_, given, line, matched, change) => {
    const found = await refuse(given);
    expect(found.line).toBe(line);
    expect([found.event.argument, found.event.list_entry].filter(Boolean)).toEqual(matched);
    expect(parse(found.fix.yaml)).toMatchObject(change);
    expect(found.failures(found.fix)).toHaveLength(1);
    expect(found.failures(found.withoutFile.fix)).toEqual([]);
  },
);

test("a preset's rule is placed where the file names it, and its exception runs first", async () => {
  const found = await refuse({
    policy: { presets: ['block_destructive_shell'] },
    args: { command: 'rm -rf /' },
  });
  expect(found.line).toBe('presets:');
  expect(found.failures(found.withoutFile.fix)).toEqual([]);
});

test('a call that two things refuse gets both changes', async () => {
  const found = await refuse({ context: { deny_list: ['x.*'] }, policy: deny({}), args: { a: 1 } });
  expect(found.fix.summary).toMatch(/^1\. Replace the deny_list.*\n2\. Add this to the end of the rules/);
  expect(found.failures(found.withoutFile.fix)).toEqual([]);
});

test('a call that no list can allow gets no fix', async () => {
  const found = await refuse({ capability: { command_allowlist: ['ls'] }, args: { command: '$(cat a)' } });
  expect([found.fix, found.notes]).toEqual([undefined, [expect.stringContaining('cannot be checked')]]);
});

test('a name that could be a value stays out of the event', async () => {
  const policy = deny({ args_match: { clauses: [{ path: '$', op: 'contains', value: 'x' }] } });
  expect((await refuse({ policy, args: { 'eve@b.example': 'x' } })).event.argument).toBeUndefined();
});

test('every code from 2000 up has a cause', () => {
  const codes = Array.from({ length: 8000 }, (_, at) => at + 2000).filter(errorNameOf);
  expect(codes.length).toBeGreaterThan(20);
  expect(codes.filter((code) => !causeOf(code).cause)).toEqual([]);
});

test.each([
  ` "${ID.toUpperCase()}"\n`,
  `Needs approval (${ID.replace('019b', 'aaaa')}). (rule: "a", call_id: ${ID})`,
  `│ blocked (call_id: ${ID.slice(0, 20)} │\n│ ${ID.slice(20)})`,
  JSON.stringify(JSON.stringify({ details: { call_id: ID } })),
])('the call id is found in %j', (text) => expect(callIdIn(text)).toBe(ID));
