import { merge } from '../../../apps/console/src/form/merge.ts';

const rule = (id, verdict = 'deny') => ({ id, verdict });

test.each([
  ['different fields', { a: 1 }, { a: 2 }, { a: 1, b: 3 }, { a: 2, b: 3 }],
  ['a removed field', { a: 1, b: 1 }, { b: 1 }, { a: 1, b: 2 }, { b: 2 }],
  ['entries of a list', ['a', 'b'], ['b', 'c'], ['a', 'b', 'd'], ['b', 'c', 'd']],
  ['a list that both began', {}, { deny: ['a'] }, { deny: ['b'] }, { deny: ['a', 'b'] }],
  [
    'an edited rule and a new one',
    [rule(1)],
    [rule(1, 'allow')],
    [rule(2), rule(1)],
    [rule(2), rule(1, 'allow')],
  ],
  [
    'a moved rule and an edited one',
    [rule(1), rule(2)],
    [rule(2), rule(1)],
    [rule(1, 'audit'), rule(2)],
    [rule(2), rule(1, 'audit')],
  ],
])('both changes are kept: %s', (_, base, mine, theirs, value) => {
  expect(merge(base, mine, theirs)).toEqual({ value, clashes: [] });
});

test.each([
  [{ a: 1 }, { a: 2 }, { a: 3 }, { path: 'a', theirs: 3 }],
  [[rule(1)], [], [rule(1, 'allow')], { path: '[1]', theirs: rule(1, 'allow') }],
  [{ allow: ['a'] }, {}, { allow: [] }, { path: 'allow', theirs: [] }],
])('where both changed %j, mine stays and theirs is reported', (base, mine, theirs, clash) => {
  expect(merge(base, mine, theirs)).toEqual({ value: mine, clashes: [clash] });
});
