import { contextSchema, decide, isVisible } from '#policy';
import { contextOf, policyOf } from './compile.ts';

function isAllowed(capability, args) {
  const context = contextOf({ capabilities: [{ tool_pattern: '*', ...capability }] });
  return !decide(context, undefined, { tool: 't', args }).refusal;
}

describe('beside an allowed path', () => {
  const allows = (args, capability = {}) =>
    isAllowed({ path_allowlist: ['/work', 'C:\\work'], ...capability }, { path: '/work/a', ...args });

  test.each([
    { '/etc/passwd': 'text' },
    { output_path: 'passwd' },
    { profile_path: 'passwd' },
    { url: 'file:etc/passwd' },
    { uris: ['file:etc/passwd'] },
    { url: 'file:///work/%zz' },
    { url: 'file:///work/a?/../../etc' },
    { url: 'file://host/file:///work/a' },
    { other: '/9j/../etc' },
    { other: '/9j/a.txt' },
    { other: '// a/../../etc' },
  ])('%j is refused', (args) => {
    expect(allows(args)).toBe(false);
  });

  test.each([{ url: 'file:///C:/work/a' }, { profile: 'default' }, { other: '// wait... then retry' }])(
    '%j is allowed',
    (args) => {
      expect(allows(args)).toBe(true);
    },
  );

  test('long base64 that starts with a slash is not taken for a path', () => {
    expect(allows({ other: `/${'QUJD'.repeat(2000)}` })).toBe(true);
  });

  test('arguments that path_args leaves out are not checked', () => {
    expect(allows({ '/etc/passwd': 'text', url: 'file:///etc/passwd' }, { path_args: ['path'] })).toBe(true);
  });
});

test.each([
  ['**', '/work/a'],
  ['/work/keys/', '/work/keys/a'],
  ['/work//keys', '/work/keys/a'],
  ['/work/a,b', '/work/a,b'],
])('the deny list entry %s covers %s', (entry, path) => {
  expect(isAllowed({ path_denylist: [entry] }, { path })).toBe(false);
});

test('a comma outside braces is part of a name, and braces need a comma', () => {
  expect(isAllowed({ path_denylist: ['/work/a,b'] }, { path: '/work/ab' })).toBe(true);
  const capabilities = [{ tool_pattern: '*', path_denylist: ['/work/{1..3}'] }];
  expect(contextSchema.safeParse({ name: 'test', capabilities }).success).toBe(false);
});

test('a domain allowlist finds the hosts in the arguments that command_args names', () => {
  const capability = { domain_allowlist: ['a.example'], command_allowlist: ['curl'], command_args: ['run'] };
  expect(isAllowed(capability, { host: 'a.example', run: 'curl https://"a".example' })).toBe(true);
  expect(isAllowed(capability, { host: 'a.example', run: 'curl ht"tps"://b.example' })).toBe(false);
});

test('a tool is listed if any one capability names it', () => {
  const context = contextOf({ capabilities: [{ tool_pattern: 'fs.*' }, { tool_pattern: 'crm.*' }] });
  expect(isVisible(context, policyOf({}), 'crm.get')).toBe(true);
});

test.each([
  ['.env', true],
  ['notes/a:b', true],
  ['D:secret', false],
  ['https://a.example/x', false],
  ['\\etc\\passwd', false],
  ['/work/'.padEnd(4096, 'a'), true],
  ['/work/'.padEnd(4097, 'a'), false],
  ['C:\\work\\.\\a\\..\\b', true],
])('with a base folder, only a plain path within the length limit is allowed (%#)', (path, allowed) => {
  expect(isAllowed({ path_allowlist: ['/work', 'C:\\work'], path_base: '/work' }, { path })).toBe(allowed);
});

test('a deny list for any folder applies to Windows paths', () => {
  expect(isAllowed({ path_denylist: ['**/.ssh'] }, { path: 'C:\\Users\\a\\.SSH\\id' })).toBe(false);
});

describe('when several rules match', () => {
  const decideWith = (policy, args = {}) => decide(contextOf(), policyOf(policy), { tool: 't', args });

  test('a flag is recorded once, however many destinations it matches', () => {
    const rules = [{ stage: 'egress', verdict: 'flag', label: 'outbound' }];
    expect(decideWith({ rules }, { hosts: ['a.example', 'b.example'] }).flags).toEqual([
      { id: 1, label: 'outbound' },
    ]);
  });

  test('the first of the equally strict ones is named', () => {
    const rules = [{ verdict: 'audit' }, { stage: 'egress', verdict: 'audit' }];
    expect(decideWith({ rules }, { host: 'a.example' }).rule).toEqual({ id: 1 });
  });
});
