import { decide, decideResult, isVisible } from '#policy';
import { contextOf, policyOf } from './compile.ts';

test('what needs no cleaning is passed on as the same object, without the defaults', () => {
  const sanitize = { verdict: 'sanitize', sanitize: { presets: ['email'] } };
  const policy = policyOf({ rules: [sanitize, { ...sanitize, stage: 'result' }] });
  const args = { a: ['clean'] };
  const inputSchema = { properties: { b: { default: 1 } } };
  expect(decide(contextOf(), policy, { tool: 't', args, inputSchema }).args).toBe(args);
  expect(decideResult(policy, { tool: 't' }, args).result).toBe(args);
  expect(decideResult(undefined, { tool: 't' }, args).result).toBe(args);
});

test.each([
  [{ path_allowlist: ['/work'] }, { path: '/hunter2' }],
  [{ command_allowlist: ['ls'] }, { command: 'hunter2' }],
  [{ domain_allowlist: ['a.example'] }, { host: 'hunter2.example' }],
  [{}, { host: 'hunter2.example' }],
])('a refusal under %j quotes no argument', (capability, args) => {
  const context = contextOf({ capabilities: [{ tool_pattern: '*', ...capability }] });
  const policy = policyOf({ rules: [{ stage: 'egress', verdict: 'deny' }] });
  const { verdict, refusal, reason } = decide(context, policy, { tool: 't', args });
  expect(verdict).toBe('deny');
  expect(JSON.stringify([refusal, reason])).not.toContain('hunter2');
});

test('a list shows the tools that the right arguments would let through', () => {
  const context = contextOf({
    deny_list: ['fs.move'],
    capabilities: [{ tool_pattern: 'fs.*', path_allowlist: ['/work'] }],
  });
  expect(['fs.read', 'fs.move', 'crm.get'].filter((tool) => isVisible(context, undefined, tool))).toEqual([
    'fs.read',
  ]);
});

test('one call cannot ask for more than 256 names to be resolved', () => {
  const policy = policyOf({
    rules: [{ stage: 'egress', verdict: 'deny', egress: { deny: ['10.0.0.0/8'] } }],
  });
  const naming = (length) =>
    decide(contextOf(), policy, {
      tool: 't',
      args: { hosts: Array.from({ length }, (_, n) => `h${n}.example`) },
    });
  expect(naming(256).unresolved).toHaveLength(256);
  expect(naming(257)).toMatchObject({ verdict: 'deny', unresolved: [] });
});

test('rules still apply after more tool names than can be remembered', () => {
  const [context, policy] = [
    contextOf(),
    policyOf({ rules: [{ tool_name_glob: '*.drop', verdict: 'deny' }] }),
  ];
  const tools = Array.from({ length: 200 }, (_, n) => `${'x'.repeat(50_000)}${n % 150}.drop`);
  const verdicts = new Set(tools.map((tool) => decide(context, policy, { tool, args: {} }).verdict));
  expect([...verdicts]).toEqual(['deny']);
});

describe('a shell line too long or too nested to parse quickly', () => {
  const lines = [`curl ${'a'.repeat(65_536)}`, `curl '${'$('.repeat(2000)}'`];

  test.each(lines)('is refused by a command allowlist (%#)', (command) => {
    const context = contextOf({ capabilities: [{ tool_pattern: '*', command_allowlist: ['curl'] }] });
    expect(decide(context, undefined, { tool: 't', args: { command } }).refusal.code).toBe(2003);
  });

  test.each(lines)('is still searched for URLs (%#)', (line) => {
    const policy = policyOf({
      rules: [{ stage: 'egress', verdict: 'deny', egress: { deny: ['bad.example'] } }],
    });
    const verdictFor = (url) =>
      decide(contextOf(), policy, { tool: 't', args: { command: `${line} ${url}` } }).verdict;
    expect(verdictFor('https://b"a"d.example')).toBe('deny');
    expect(verdictFor('https://good.example')).toBe('audit');
  });
});

test.each([
  ['allow', { verdict: 'audit', egress: { deny: ['10.0.0.0/8'] } }, 256],
  ['allow', { verdict: 'flag', egress: { deny: ['10.0.0.0/8'] } }, 256],
  ['deny', { verdict: 'allow', egress: { allow: ['*.example'], deny: ['10.0.0.0/8'] } }, 0],
])('257 names are refused only if an address could deny: default %s, %j', (verdict, rule, resolved) => {
  const policy = policyOf({
    default_verdict: verdict,
    rules: [{ verdict: 'allow' }, { stage: 'egress', ...rule }],
  });
  const args = { links: Array.from({ length: 257 }, (_, n) => `http://h${n}.example`) };
  const decision = decide(contextOf(), policy, { tool: 't', args });
  expect([decision.verdict, decision.unresolved.length]).toEqual([verdict, resolved]);
});

test.each([
  ['/work/a', '/real/work/a', undefined],
  ['/work/notes', '/real/work/.env', 2002],
  ['/work/notes', '/real/work/private/a', 2002],
  ['/work/out', '/etc/passwd', 2002],
])('path lists check %s by its real name %s too', (path, real, code) => {
  const context = contextOf({
    capabilities: [
      { tool_pattern: '*', path_allowlist: ['/work'], path_denylist: ['**/.env', '/work/private'] },
    ],
  });
  const realPaths = new Map([
    ['/work', '/real/work'],
    [path, real],
  ]);
  for (const args of [{ path }, { command: `cat ${path}` }])
    expect(decide(context, undefined, { tool: 't', args, realPaths }).refusal?.code).toBe(code);
});
