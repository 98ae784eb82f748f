import { decide } from '#policy';
import { contextOf, policyOf } from './compile.ts';

const context = contextOf();
const denying = (value) => ({
  verdict: 'deny',
  args_match: { clauses: [{ path: '$.text', op: 'regex', value }] },
});
const others = Array.from({ length: 20 }, (_, n) => denying(`(?P<word>never) ${n}`));
const verdictOf = (policy, text) => decide(context, policy, { tool: 'notes.add', args: { text } }).verdict;

test.each([
  ['(?i)drop\\s+TABLE', 'Drop  table', 'droptable'],
  ['^rm$', 'rm', 'a\nrm'],
  ['(?m)^rm$', 'a\nrm\nb', 'a rm'],
  ['\\bkey\\b', 'a key', 'keys'],
  ['\\Qa.b', 'a.b', 'axb'],
  ['\\u00e9|\\p{Script=Greek}', 'λ', 'e'],
  ['^.$', '😀', '😀😀'],
  ['^.x$', '\ud83dx', '\ud83d'],
  ['a\\x00b', 'a\0b', 'a\0'],
  ['^$', '', ' '],
  ['end$', `${'x'.repeat(5000)}end`, 'x'.repeat(5000)],
])('%s means the same among many rules as alone', (pattern, hit, miss) => {
  for (const rules of [[denying(pattern)], [denying(pattern), ...others]]) {
    const policy = policyOf({ default_verdict: 'allow', rules });
    expect([verdictOf(policy, hit), verdictOf(policy, miss)]).toEqual(['deny', 'allow']);
  }
});

test('patterns that are too large to be tested together are still enforced', () => {
  const rules = Array.from({ length: 8 }, (_, n) => denying(`^${n}\\pL{100}`));
  const policy = policyOf({ default_verdict: 'allow', rules });
  expect(verdictOf(policy, `7${'a'.repeat(100)}`)).toBe('deny');
  expect(verdictOf(policy, `7${'a'.repeat(99)}`)).toBe('allow');
});

test('half of a surrogate pair does not hide a path from a deny list', () => {
  const guarded = contextOf({ capabilities: [{ tool_pattern: '*', path_denylist: ['**/.env'] }] });
  const { refusal } = decide(guarded, undefined, { tool: 'read', args: { path: '/a/\ud83d/.env' } });
  expect(refusal?.code).toBe(2002);
});
