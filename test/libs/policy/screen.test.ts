import fc from 'fast-check';
import RE2 from 're2';
import { compileClause } from '../../../libs/policy/src/firewall/clause.ts';
import { requiredLiterals } from '../../../libs/policy/src/firewall/required-literals.ts';
import { compileScreen } from '../../../libs/policy/src/firewall/screen.ts';
import { attempt, textOf } from '../../fuzz/fuzz.ts';

const LONG = 'drop the table t5, or t17x. '.repeat(200);
const tables = (op, path, value) => Array.from({ length: 3000 }, (_, n) => ({ op, path, value: value(n) }));

describe('of thousands of clauses, only those whose literals are in the text are left to test', () => {
  test('in a long text', () => {
    const screen = compileScreen(tables('regex', '$.text', (n) => `(?i)drop\\s+table\\s+t${n};`));
    expect(screen({ text: LONG })).toEqual([]);
    expect(screen({ text: `${LONG}DROP  TABLE T2999;` })).toMatchObject([
      { value: expect.stringContaining('t2999;') },
    ]);
  });

  test('in many short texts', () => {
    const screen = compileScreen(tables('contains', '$', (n) => `/secrets-${n}/`));
    const texts = Array.from({ length: 1000 }, (_, n) => `/notes-${n}/`);
    expect(screen({ texts })).toEqual([]);
    expect(screen({ texts, more: ['/secrets-7/a'] })).toMatchObject([{ value: '/secrets-7/' }]);
  });
});

test.each([
  ['(?i)drop\\s+tables?\\b', [['drop', 'table']]],
  ['a\\.b|(x|y)cd+e{0,2}', [['a.b'], ['cd']]],
  ['[a|b)]x\\x41\\pLy', [['x', 'y']]],
  ['ab(?i)*', [[]]],
])('%s requires %j', (pattern, literals) => expect(requiredLiterals(pattern)).toEqual(literals));

test('a screen never leaves out a pattern that matches', () => {
  const pieces = String.raw`a b k K ab é 😀 . | ( ) (?: (?i) (?P<n> * + ? {0} {2} {0,1} { } , 1 [ ] [ab] [^a] [[:alpha:]] - ^ $ \b \. \| \( \\ \x61 \x{62} \141 \u0061 \pL \p{L} \d \Q \E \n`;
  const patterns = textOf(pieces.split(' '), 6, 1).filter(
    (value) => !attempt(() => new RE2(value, 'u')).error,
  );
  const texts = textOf([...'aabbkK\u212aÉé😀.|(\\{},1]-\n'], 8);
  const property = fc.property(
    fc.array(patterns, { minLength: 30, maxLength: 30 }),
    fc.array(texts, { minLength: 30, maxLength: 30 }),
    (values, all) => {
      const clauses = values.map((value) => ({ op: 'regex', path: '$', value }));
      const [screen, tests] = [compileScreen(clauses), clauses.map(compileClause)];
      for (const text of all) {
        // So many strings are screened by their literals alone.
        const candidates = screen(Array(65).fill(text));
        expect(clauses.filter((clause, at) => tests[at](text) && !candidates.includes(clause))).toEqual([]);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 150 });
});
