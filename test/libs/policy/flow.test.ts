import {
  evaluate,
  flowStateOf,
  MAX_LINKS,
  MAX_TARGETS,
  policySchema,
  targetsInTask,
  withDigests,
  withWritten,
  WROTE_ANYTHING,
} from '#policy';
import { learnFrom } from '#results';
import { contextOf, policyOf } from './compile.ts';

const numbered = (count, text) => Array.from({ length: count }, (_, n) => text(n));

test('a long task keeps its addresses ahead of its words', () => {
  const words = numbered(
    2 * MAX_TARGETS,
    (n) => `w${[...String(n)].map((digit) => 'abcdefghij'[digit]).join('')}`,
  );
  const targets = targetsInTask(`${words.join(' ')} ada@acme.example`);
  expect(targets).toHaveLength(MAX_TARGETS);
  expect(targets).toContain(targetsInTask('ada@acme.example')[0]);
});

test('a result adds a bounded number of links, and full state takes no more', () => {
  const page = numbered(2 * MAX_LINKS, (n) => `https://a.example/${n}`).join(' ');
  expect(learnFrom({ returns: ['untrusted'], linksFrom: 'fetch' }, { result: page }).links).toHaveLength(
    MAX_LINKS,
  );
  const full = ['a', 'b'];
  expect(withDigests(full, ['c'], 2)).toBe(full);
});

test('an agent cannot push out the marks of what it wrote by writing more', () => {
  expect(withWritten(['a'], numbered(5000, String))).toEqual([WROTE_ANYTHING]);
  expect(withWritten([WROTE_ANYTHING], ['b'])).toEqual([WROTE_ANYTHING]);
});

test('a call and its decision can cross to another thread', () => {
  const rules = {
    context: contextOf({ capabilities: [{ tool_pattern: '*' }] }),
    policy: policyOf({
      rules: [{ session_has: ['untrusted'], targets: 'unknown', verdict: 'pending_approval' }],
    }),
  };
  const flow = flowStateOf({ session_has: ['untrusted'], task: 'ada@acme.example' });
  const { call, decision } = evaluate(rules, { tool: 'mail', args: { to: 'eve@evil.example' } }, { flow }, 0);
  expect(decision.flow.cause.unknown).toMatchObject([{ text: 'eve@evil.example' }]);
  expect(evaluate(rules, structuredClone(call), {}, 0).decision.flow).toEqual(decision.flow);
});

test.each([
  [{ rules: [{ stage: 'result', session_has: ['untrusted'], verdict: 'deny' }] }, /nothing at stage result/],
  [{ rules: [{ session_has: ['Un trusted'], verdict: 'deny' }] }, /a label is/],
  [{ known_targets: ['*'] }, /write a whole target/],
  [{ known_targets: ['https://docs.example/*'] }, /write a whole target/],
  [{ known_targets: ['fetch:https://docs.example'] }, /write a whole target/],
])('%j is refused', (policy, message) => {
  expect(policySchema.safeParse({ name: 'p', ...policy }).error.issues[0].message).toMatch(message);
});
