import { compileToolSettings, decide, mayCleanResult, Skills } from '#policy';
import { Refusal } from '#refusal';
import { contextOf, policyOf, storedPolicyOf } from './compile.ts';

const decideCall = (policy, call, context = contextOf()) =>
  decide(context, policyOf(policy), { tool: 't', args: {}, ...call });
const when = (path, op, value) => ({ args_match: { clauses: [{ path, op, value }] } });

test("the check of a tool's schema refuses a call that every rule allows", () => {
  const refusal = new Refusal('INVALID_ARGUMENTS', 'No.');
  expect(decideCall({}, { checkArguments: () => refusal })).toMatchObject({ verdict: 'deny', refusal });
  expect(decideCall({}, { checkArguments: () => undefined }).refusal).toBeUndefined();
});

test.each([
  ['lt', 5, [4], [5, 6, '4', null]],
  ['in', ['a', true, null, 1], ['a', true, null, 1], ['b', false, '1']],
  ['contains', 'a.b', ['1a.b2'], ['axb', 1]],
])('%s %j holds of %j and not of %j', (op, operand, hits, misses) => {
  const policy = { rules: [{ verdict: 'deny', ...when('$.a', op, operand) }] };
  expect([...hits, ...misses].filter((a) => decideCall(policy, { args: { a } }).refusal)).toEqual(hits);
});

test.each([
  ['eq', (n) => `v${n}`, 'v3', 'v'],
  ['in', (n) => [`v${n}`, n], 3, 30],
  ['lt', (n) => n, 28, 29],
  ['contains', (n) => `(${n}+`, 'a(3+b', '33'],
  ['regex', (n) => `^v${n}$`, 'v3', 'v'],
])('one of many %s rules is enough to deny', (op, operand, hit, miss) => {
  const rules = Array.from({ length: 30 }, (_, n) => ({ verdict: 'deny', ...when('$.a', op, operand(n)) }));
  expect([hit, miss].filter((a) => decideCall({ rules }, { args: { a } }).refusal)).toEqual([hit]);
});

test('one of many strings is enough to meet one of many patterns', () => {
  const rules = Array.from({ length: 30 }, (_, n) => ({ verdict: 'deny', ...when('$', 'regex', `^v${n}$`) }));
  expect(decideCall({ rules }, { args: { a: 'harmless', b: 'v3' } }).verdict).toBe('deny');
});

test('a policy is enforced, and is not the default one, unless it says otherwise', () => {
  expect(storedPolicyOf({})).toMatchObject({ shadow_mode: false, is_default: false, rules: [] });
});

test('a rule without clauses still applies when the clauses of many others are tested together', () => {
  const rules = Array.from({ length: 30 }, (_, n) => ({ verdict: 'allow', ...when('$.a', 'eq', n) }));
  expect(decideCall({ rules: [{ verdict: 'deny' }, ...rules] }, { args: { a: 3 } }).verdict).toBe('deny');
});

test('an inline sequence denies only the call that completes it, and learns of destinations', () => {
  const sequence = { window_seconds: 60, steps: [{ match: 'read' }, { match: 't', egress: true }] };
  const policy = {
    rules: [
      { verdict: 'deny', sequence: { ...sequence, enforce: 'inline' } },
      { verdict: 'audit', sequence },
    ],
  };
  expect(policyOf(policy).inlineSequences.map(({ rule }) => rule.id)).toEqual([1]);
  const verdicts = [[1], [2], undefined].map((completes) => decideCall(policy, { completes }).verdict);
  expect(verdicts).toEqual(['deny', 'audit', 'audit']);
  expect(decideCall(policy, { args: { url: 'https://a.example' } }).hasDestination).toBe(true);
  expect(decideCall(policy, { args: { text: 'hello' } }).hasDestination).toBe(false);
});

test('a result may be cleaned if any result rule of its tool sanitizes', () => {
  const policy = policyOf({
    rules: [
      { stage: 'result', verdict: 'flag' },
      { stage: 'result', tool_name_glob: 'crm', verdict: 'sanitize', sanitize: { presets: ['email'] } },
    ],
  });
  expect([
    mayCleanResult(policy, 'crm'),
    mayCleanResult(policy, 'fs'),
    mayCleanResult(undefined, 'crm'),
  ]).toEqual([true, false, false]);
});

test('a skill owns only its own tools, in its own workspace', () => {
  const skills = new Skills({ billing: { workspace: 'acme', tools: ['pay.*', 'refund'] } });
  expect(skills.ownerOf('acme', 'refund')).toBe('billing');
  expect(skills.ownerOf('acme', 'notes.add')).toBeUndefined();
  expect(skills.ownerOf('other', 'refund')).toBeUndefined();
});

test("later globs override a tool's settings, and its own name overrides them all", () => {
  const settingsOf = compileToolSettings({
    'mail.send': { a: 1 },
    '*': { a: 2, b: 2, c: 2 },
    'mail.*': { b: 3 },
    'crm.*': { c: 4 },
  });
  expect(settingsOf('mail.send')).toEqual({ a: 1, b: 3, c: 2 });
});

describe('egress', () => {
  const egress = (verdict, lists, rule = {}) => ({ stage: 'egress', verdict, egress: lists, ...rule });
  const PRIVATE = { deny: ['10.0.0.0/8'] };

  test('an allow rule whose clauses fail does not allow its hosts', () => {
    const allow = egress('allow', { allow: ['a.example'] }, when('$.method', 'eq', 'GET'));
    const policy = { rules: [allow, egress('deny')] };
    const verdictOf = (method) => decideCall(policy, { args: { url: 'https://a.example', method } }).verdict;
    expect([verdictOf('GET'), verdictOf('POST')]).toEqual(['audit', 'deny']);
  });

  test('addresses are checked when only one of the rules has ranges', () => {
    const policy = {
      rules: [egress('deny', { deny: ['bad.example'] }), egress('audit'), egress('deny', PRIVATE)],
    };
    expect(decideCall(policy, { args: { host: 'a.example' } }).unresolved).toEqual(['a.example']);
    const resolved = { args: { host: 'a.example' }, addresses: new Map([['a.example', ['10.0.0.1']]]) };
    expect(decideCall({ rules: policy.rules.toSpliced(1, 1) }, resolved).verdict).toBe('deny');
  });

  test("a tool's destination arguments do not hide those that the capability names", () => {
    const context = contextOf({
      capabilities: [{ tool_pattern: '*', destination_args: ['peer'], domain_allowlist: ['10.0.0.1'] }],
    });
    const call = { args: { peer: '10.0.0.1' }, destinationArgs: ['url'] };
    expect(decideCall({ rules: [egress('deny', PRIVATE)] }, call, context).refusal.name).toBe(
      'FIREWALL_BLOCKED',
    );
  });

  test('once one tool has an allow rule, a default deny covers the destinations of the others', () => {
    const rules = [
      { verdict: 'allow' },
      egress('allow', { allow: ['a.example'] }, { tool_name_glob: 'fetch' }),
    ];
    const verdictOf = (tool) =>
      decideCall({ default_verdict: 'deny', rules }, { tool, args: { host: 'a.example' } }).verdict;
    expect([verdictOf('fetch'), verdictOf('other')]).toEqual(['allow', 'deny']);
  });

  test('a rule without hosts decides an address that no rule lists', () => {
    const call = { args: { host: 'a.example' }, addresses: new Map([['a.example', ['192.0.2.1']]]) };
    expect(decideCall({ rules: [egress('deny', PRIVATE), egress('audit')] }, call).verdict).toBe('audit');
  });

  test('a range may be a single address', () => {
    const policy = { rules: [egress('deny', { deny: ['10.0.0.1/32'] })] };
    expect(['10.0.0.1', '10.0.0.2'].filter((host) => decideCall(policy, { args: { host } }).refusal)).toEqual(
      ['10.0.0.1'],
    );
  });

  const exceptPrivate = egress('allow', { allow: ['*.example'], ...PRIVATE });
  const denyOne = egress('deny', { deny: ['bad.test'] });
  test.each([
    ['deny', [denyOne, egress('deny', PRIVATE)]],
    ['deny', [exceptPrivate, egress('deny')]],
    ['audit', [exceptPrivate]],
    ['audit', [exceptPrivate, egress('audit')]],
    ['audit', [denyOne, exceptPrivate]],
    ['audit', [egress('flag', { deny: ['*.example'], allow: ['10.0.0.0/8'] }), denyOne]],
  ])('more names than can be resolved get %s under %j', (verdict, rules) => {
    const links = Array.from({ length: 257 }, (_, n) => `http://h${n}.example`);
    expect(decideCall({ rules }, { args: { links } }).verdict).toBe(verdict);
  });
});
