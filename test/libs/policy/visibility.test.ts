import { isVisible } from '#policy';
import { contextOf, policyOf } from './compile.ts';

const when = { args_match: { clauses: [{ path: '$.a', op: 'eq', value: 1 }] } };
const [deny, allow] = [{ verdict: 'deny' }, { verdict: 'allow' }];

test.each([
  ['a plain deny', { rules: [deny] }, false],
  ['a deny at mcp, after a flag', { rules: [{ verdict: 'flag' }, { ...deny, stage: 'mcp' }] }, false],
  ['a deny at inbound', { rules: [{ ...deny, stage: 'inbound' }] }, false],
  ['a deny of its skill', { rules: [{ ...deny, skill_name_glob: 'billing' }] }, false],
  ['a default deny', { default_verdict: 'deny', rules: [{ ...deny, ...when }] }, false],
  ['a deny of another skill', { rules: [{ ...deny, skill_name_glob: 'other' }] }, true],
  ['a deny of some arguments', { rules: [{ ...deny, ...when }] }, true],
  ['a deny of its destinations', { rules: [{ ...deny, stage: 'egress' }] }, true],
  ['a deny in shadow mode', { shadow_mode: true, rules: [deny] }, true],
  ['an allow of some arguments, then a deny', { rules: [{ ...allow, ...when }, deny] }, true],
  ['a hold', { default_verdict: 'deny', rules: [{ verdict: 'pending_approval' }] }, true],
  ['a sanitizer', { rules: [{ verdict: 'sanitize', sanitize: { presets: ['email'] } }] }, true],
])('a tool under %s', (_, policy, visible) => {
  expect(isVisible(contextOf(), policyOf(policy), 'crm.find', 'billing')).toBe(visible);
});
