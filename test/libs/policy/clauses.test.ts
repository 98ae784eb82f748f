import { parseJson } from '#json';
import { compileGlob } from '#policy';
import { policyOf, tryAt } from './compile.ts';

function fires(path, op, value, args) {
  const clauses = [{ path, op, value: parseJson(value) }];
  const policy = policyOf({ rules: [{ verdict: 'deny', args_match: { clauses } }] });
  return tryAt(policy, 'mcp', 'tool', parseJson(args)).verdict === 'deny';
}

test.each([
  ['1', 'eq', '1.0', true],
  ['2e-05', 'eq', '0.00002', true],
  ['-0', 'eq', '0', true],
  ['1311768467463790321', 'eq', '1311768467463790321', true],
  ['1311768467463790321', 'eq', '1311768467463790322', false],
  ['1311768467463790300', 'eq', '1311768467463790321', false],
  ['1311768467463790321', 'in', '[1, 1311768467463790320, 13117684674637903210e-1]', true],
  ['1311768467463790321', 'gt', '1311768467463790320', true],
  ['-1311768467463790321', 'lt', '-1311768467463790320', true],
  ['100.00000000000000000001', 'gt', '100', true],
  ['100.0', 'gt', '100', false],
  ['1e400', 'gt', '1e399', true],
  ['1e-400', 'gt', '0', true],
  ['"5"', 'gt', '1', false],
  ['"1"', 'eq', '1', false],
  ['1', 'in', '["1", true]', false],
  ['null', 'eq', 'null', true],
  ['["a"]', 'in', '["a"]', false],
  ['"abc"', 'contains', '"b"', true],
  ['["b"]', 'contains', '"b"', false],
  ['"DROP table"', 'regex', '"(?i)^drop\\\\s+[[:alpha:]]+\\\\z"', true],
  ['12', 'regex', '"1"', false],
  ['"10.1.2.3"', 'cidr_match', '"10.0.0.0/8"', true],
  ['"::ffff:a01:203"', 'cidr_match', '"10.0.0.0/8"', true],
  ['"0xa.1"', 'cidr_match', '"::ffff:10.0.0.0/104"', true],
  ['"[FE80:0::1%eth0]"', 'cidr_match', '"fe80::/10"', true],
  ['"11.0.0.1"', 'cidr_match', '"10.0.0.0/8"', false],
  ['"10.0.0.1"', 'cidr_match', '"::/0"', false],
  ['"cafe"', 'cidr_match', '"0.0.0.0/0"', false],
])('%s %s %s is %s', (argument, op, value, expected) => {
  expect(fires('$.a', op, value, `{"a":${argument}}`)).toBe(expected);
});

test.each([
  ['$.a[1].k', '{"a":[0,{"k":1}]}', true],
  ['$["a.b"]["c\\""]', '{"a.b":{"c\\"":1}}', true],
  ['$.__proto__.a', '{"__proto__":{"a":1}}', true],
  ['$.a.length', '{"a":[0]}', false],
  ['$.constructor.length', '{}', false],
  ['$.a[0]', '{"a":{"0":1}}', false],
  ['$.a.b', '{"a":null}', false],
])('%s finds 1 in %s: %s', (path, args, expected) => {
  expect(fires(path, 'eq', '1', args)).toBe(expected);
});

test('on $ alone, a search reads every string inside, but no field name', () => {
  expect(fires('$', 'regex', '"^token$"', '{"a":[{"b":"token"}]}')).toBe(true);
  expect(fires('$', 'contains', '"token"', '{"page_token":"17"}')).toBe(false);
  expect(fires('$', 'eq', '"token"', '{"a":"token"}')).toBe(false);
});

test.each([
  ['', ['a', ''], []],
  ['foo.*', ['foo.a', 'foo.a.b'], ['foo', 'foox.a', 'Foo.a']],
  ['*.exec', ['a.exec'], ['exec', 'a.exec2']],
  ['*.shell.*', ['a.shell.b'], ['.shell.b', 'a.shell.', 'shell.b']],
  ['memory.delete_*', ['memory.delete_all'], ['memory.delete', 'memory.delete.all']],
  ['*_file', ['fs.read_file'], ['fs.file']],
  ['a.b', ['a.b'], ['axb', 'a.b.c']],
])('the glob "%s" matches %j and not %j', (glob, matching, others) => {
  expect([...matching, ...others].filter(compileGlob(glob))).toEqual(matching);
});

test('a pattern reads each long text anew, whatever it read before', () => {
  const textEndingIn = (end) => JSON.stringify({ text: 'é'.repeat(2000) + end });
  const verdicts = ['good', 'evil', 'good'].map((end) =>
    fires('$.text', 'regex', '"éevil$"', textEndingIn(end)),
  );
  expect(verdicts).toEqual([false, true, false]);
});
