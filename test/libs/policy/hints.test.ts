import { decide, decideOffer, decideResult, evaluate } from '#policy';
import { contextOf, policyOf } from './compile.ts';

const hint = 'Open a pull request instead.';
const context = contextOf({ capabilities: [{ tool_pattern: '*' }] });
const withRule = (rule) => policyOf({ rules: [{ verdict: 'deny', hint, ...rule }] });
const call = { tool: 'git.push', args: { url: 'https://a.example' }, microcents: 1 };

test.each([
  ['a call', () => decide(context, withRule({}), call)],
  ['a destination', () => decide(context, withRule({ stage: 'egress' }), call)],
  ['an offered tool', () => decideOffer(context, withRule({}), [call])],
  ['a result', () => decideResult(withRule({ stage: 'result' }), call, {})],
  [
    'a cost',
    () =>
      evaluate(
        { context, policy: withRule({ verdict: 'cap_cost', cap_cost_cents: 0 }) },
        call,
        { spent: 0 },
        0,
      ).decision,
  ],
])('the refusal of %s carries the hint, and its event does not', (_what, run) => {
  const { refusal } = run();
  expect(refusal.message.endsWith(`. ${hint}`)).toBe(true);
  expect(refusal.details).toEqual({ hint });
  expect(refusal.reason).not.toContain(hint);
});
