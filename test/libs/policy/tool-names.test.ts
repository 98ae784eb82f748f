import { compileGlob, isVisible } from '#policy';
import { contextOf, policyOf } from './compile.ts';

test.each(['mcp__crm__find', 'crm__find'])('the pattern %s also matches the dotted name', (pattern) => {
  expect([pattern, 'crm.find', 'crm.drop'].filter(compileGlob(pattern))).toEqual([pattern, 'crm.find']);
});

test.each([
  [[{ verdict: 'allow' }], true],
  [[{ verdict: 'audit' }], true],
  [[{ verdict: 'flag' }], true],
  [[{ verdict: 'deny', skill_name_glob: 'billing' }], true],
  [[{ verdict: 'flag' }, { verdict: 'deny' }], false],
])('under the inbound rules %j, whether a tool is listed is %s', (rules, listed) => {
  const policy = policyOf({ rules: rules.map((rule) => ({ stage: 'inbound', ...rule })) });
  expect(isVisible(contextOf(), policy, 't')).toBe(listed);
});
