import { decide } from '#policy';
import { covers } from '../../../apps/gateway/src/pipeline/covers.ts';
import { contextOf, policyOf } from '../../libs/policy/compile.ts';

const hold = { verdict: 'pending_approval' };
const cap = (cents) => ({ verdict: 'cap_cost', cap_cost_cents: cents });
const rate = (calls) => ({ rate_limit: { calls, per_seconds: 60 } });
const decideUnder = ({ rate_limit, ...policy }) =>
  decide(contextOf({ capabilities: [{ tool_pattern: '*' }], rate_limit }), policyOf(policy), {
    tool: 't',
    args: {},
  });

test.each([
  ['a new hold', {}, { rules: [hold] }, false],
  ['a hold by another rule', { rules: [hold] }, { rules: [{ verdict: 'flag' }, hold] }, false],
  ['the same hold', { rules: [hold] }, { rules: [hold, { verdict: 'flag' }] }, true],
  ['a new cap', {}, { rules: [cap(5)] }, false],
  ['a lower cap', { rules: [cap(5)] }, { rules: [cap(4)] }, false],
  ['a higher cap', { rules: [cap(5)] }, { rules: [cap(6)] }, true],
  ['a cap that leaves shadow mode', { shadow_mode: true, rules: [cap(5)] }, { rules: [cap(5)] }, false],
  ['a changed rate limit', rate(5), rate(4), false],
  ['a rate limit that is gone', rate(5), {}, true],
])('a call on its way that meets %s', (_, was, now, goesOn) => {
  expect(covers(decideUnder(was), decideUnder(now))).toBe(goesOn);
});
