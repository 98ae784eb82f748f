import fc from 'fast-check';
import { ExactNumber, parseJson, stringifyJson } from '#json';

const seeded = { seed: 1, numRuns: 500 };

test.each(['1.0', '2e-05', '1311768467463790321', '-0', '1E3', '1e400', '0.10', '7', '-1.5'])(
  'the number %s keeps its spelling',
  (number) => {
    const text = `{"a":[${number},"${number}"],"b\\\\":${number}}`;
    expect(stringifyJson(parseJson(text))).toBe(text);
  },
);

test('any value that JavaScript printed is read as the native parser reads it', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      expect(parseJson(text)).toEqual(JSON.parse(text));
    }),
    seeded,
  );
});

test('it accepts exactly the texts that the native parser accepts', () => {
  const token = fc.constantFrom(
    '{',
    '}',
    '[',
    ']',
    ':',
    ',',
    '"',
    '\\',
    '"a"',
    '1.0',
    '0',
    '-',
    '.',
    'e',
    ' ',
  );
  const accepts = (parse, text) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(fc.array(token, { maxLength: 6 }), (tokens) => {
      const text = tokens.join('');
      expect(accepts(parseJson, text)).toBe(accepts(JSON.parse, text));
    }),
    { ...seeded, numRuns: 20_000 },
  );
});

test('nesting is allowed up to the limit, and brackets in strings do not count', () => {
  expect(parseJson('[["[[[["]]', 2)).toEqual([['[[[[']]);
  expect(() => parseJson('[[[]]]', 2)).toThrow('nested more than 2 levels deep');
});

test('an error does not quote the text', () => {
  expect(() => parseJson('{"password": hunter2}')).toThrow(/^not valid JSON$/);
});

test('a key named __proto__ stays an ordinary key', () => {
  const text = '{"__proto__":{"admin":1.0}}';
  expect(parseJson(text).admin).toBeUndefined();
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('another printer sees a plain number', () => {
  expect(JSON.stringify([new ExactNumber('1.0')])).toBe('[1]');
});
