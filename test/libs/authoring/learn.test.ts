import fc from 'fast-check';
import { Learner, ToolCatalog } from '#authoring';
import { decide } from '#policy';
import { contextOf } from '../policy/compile.ts';

function learn(calls) {
  const learner = new Learner(new ToolCatalog({ connectors: {}, local_tools: {}, skills: {} }, 'w'));
  for (const [tool_name, args, type = 'ToolCallAuthorized'] of calls) {
    learner.take({ event: { type, door: 'hook', tool_name }, payload: args && { tool_name, args } });
  }
  return learner.learned('learnt', undefined);
}

test('allows the tools, paths, commands and hosts that were used, and no others', () => {
  const { context, notes } = learn([
    ['read', { path: '/w/src' }],
    ['read', { path: '/w/src/a.ts' }],
    ['read', { path: '/w/docs/../README.md' }],
    ['shell', { command: 'git status && ls -l' }],
    ['fetch', { url: 'https://A.example/x' }],
    ['wipe', {}, 'PolicyViolationBlocked'],
    ['*', {}],
  ]);
  expect(context.capabilities).toEqual([
    { tool_pattern: 'fetch', domain_allowlist: ['a.example'] },
    { tool_pattern: 'read', path_allowlist: ['/w/README.md', '/w/src'] },
    { tool_pattern: 'shell', command_allowlist: ['git', 'ls'], subcommand_allowlist: { git: ['status'] } },
  ]);
  expect(notes).toEqual([expect.stringContaining('refused'), expect.stringContaining('no pattern can name')]);
});

test('says what it leaves open', () => {
  const { context, notes } = learn([
    ['read', { path: '/a' }],
    ['read'],
    ['shell', { command: 'echo $(date)' }],
  ]);
  expect(context.capabilities).toEqual([{ tool_pattern: 'read' }, { tool_pattern: 'shell' }]);
  expect(notes).toEqual([
    expect.stringMatching(/allowed for read:.*audit\.payloads/),
    expect.stringMatching(/^shell: any command/),
  ]);
});

test('the context is valid, and allows every call that it was learnt from', () => {
  const args = fc.record(
    {
      path: fc.constantFrom(
        '/',
        '/a',
        '/a/b',
        '/a-b',
        'a',
        '/a/*',
        '/a*',
        ' /a',
        '/a\\b',
        'D:\\',
        'D:\\N\\x',
        7,
      ),
      command: fc.constantFrom(
        'ls',
        'ls a',
        'git log',
        'git -C a log',
        '__proto__ a',
        '"ls"',
        'a > b',
        'curl http://c.example',
      ),
      url: fc.constantFrom('https://a.example', 'http://[2001:db8::1]', 'http://192.0.2.1', 'http://[bad'),
      other: fc.constant(1),
    },
    { requiredKeys: [] },
  );
  const allowsAll = (calls) => {
    const context = contextOf(learn(calls).context);
    return calls.every(([tool, sent]) => !decide(context, undefined, { tool, args: sent }).refusal);
  };
  const calls = fc.array(fc.tuple(fc.constantFrom('a', 'b'), args), { maxLength: 4 });
  fc.assert(fc.property(calls, allowsAll), { seed: 8, numRuns: 500 });
});
