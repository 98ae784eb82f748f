import { parseJson, stringifyJson } from '#json';
import { compileSanitizer, maskLiterals } from '#redaction';
import fc from 'fast-check';

const sanitize = compileSanitizer({ presets: ['email', 'bearer_token', 'credit_card'] });

test('only the token changes, and JSON parses at both levels', () => {
  const line = (token) => ({ cmd: `deploy --header "Authorization: Bearer ${token}" --dry-run`, tries: 2 });
  const reply = (token) => ({ ...line(token), content: [{ text: JSON.stringify(line(token)) }] });
  expect(sanitize(reply('FAKE0000token1111'))).toEqual(reply('[redacted:bearer_token]'));
});

test('JSON in a string keeps its layout and digits, and no escape or repeated key hides a match', () => {
  expect(sanitize('{ "id": 1311768467463790321, "a": "mira\\u0040example.org",\n"a": 1.0 }')).toBe(
    '{ "id": 1311768467463790321, "a": "[redacted:email]",\n"a": 1.0 }',
  );
  expect(sanitize('{"card":4111111111111111}')).toBe('{"card":"[redacted:credit_card]"}');
});

test('keys are cleaned too, and no value is lost', () => {
  const value = parseJson('{"a@example.org":1.0,"b@example.org":2,"[redacted:email]":3,"__proto__":4}');
  expect(stringifyJson(sanitize(value))).toBe(
    '{"[redacted:email] (2)":1.0,"[redacted:email] (3)":2,"[redacted:email]":3,"__proto__":4}',
  );
});

test('what is clean is shared, and the input is not written to', () => {
  const value = { clean: [{ a: 'b' }], to: ['mira@example.org'] };
  expect(sanitize(value).clean).toBe(value.clean);
  expect(sanitize(value.clean)).toBe(value.clean);
  expect(value.to).toEqual(['mira@example.org']);
});

test.each([
  [['^T-\\d+$'], '{"a":"T-1","b":"see T-2"}', '{"a":"[redacted:custom]","b":"see T-2"}'],
  [['key=\\S+'], '{"a":"key=1","b":2}', '{"a":"[redacted:custom]","b":2}'],
  [['x*'], 'öx📦\ud800xx', 'ö[redacted:custom]📦\ud800[redacted:custom]'],
  [['abc', 'cde'], 'abcdef', '[redacted:custom]f'],
  [['email'], 'mira@example.org', '[redacted:email]'],
])('the patterns %j turn %j into %j', (custom, text, clean) => {
  expect(compileSanitizer({ presets: ['email'], custom })(text)).toBe(clean);
});

test('a long text full of matches is cleaned to its end', () => {
  expect(sanitize('ö📦 mira@example.org '.repeat(20_000))).toBe('ö📦 [redacted:email] '.repeat(20_000));
});

test('an address is hidden, and nothing else changes, under any depth of JSON', () => {
  const noise = fc.string({ unit: fc.constantFrom('"', '\\', '\n', '📦', '{', '[', ' ', '\u0001', '/') });
  fc.assert(
    fc.property(noise, noise, fc.nat(3), (before, after, depth) => {
      const nest = (text, left) => (left === 0 ? text : nest(JSON.stringify({ text }), left - 1));
      const around = (middle) => nest(`:${before}${middle}${after}`, depth);
      expect(sanitize(around('mira@example.org'))).toBe(around('[redacted:email]'));
    }),
    { seed: 1 },
  );
});

describe('known secrets', () => {
  const secret = 'p"ss/wörd&1';

  test.each([
    [{ [secret]: [`a ${secret} b`] }, { '[redacted:secret]': ['a [redacted:secret] b'] }],
    [`https://a.example/?key=${encodeURIComponent(secret)}`, 'https://a.example/?key=[redacted:secret]'],
    [`error: ${JSON.stringify(secret)}`, 'error: "[redacted:secret]"'],
    ['{"a":"p\\"ss\\/w\\u00f6rd\\u00261"}', '{"a":"[redacted:secret]"}'],
    [`Bearer ${secret}`, '[redacted:secret]'],
  ])('are hidden in %j', (value, masked) => {
    expect(maskLiterals(value, [secret, `Bearer ${secret}`])).toEqual(masked);
  });

  test('are hidden when they are JSON themselves', () => {
    const keyFile = '{"id":"a","key":"b"}';
    expect(maskLiterals([keyFile, JSON.stringify({ KEY: keyFile })], [keyFile])).toEqual([
      '[redacted:secret]',
      '{"KEY":"[redacted:secret]"}',
    ]);
  });

  test('leave any other value as the same object', () => {
    const value = { a: ['b', 1, null] };
    expect(maskLiterals(value, [secret, ''])).toBe(value);
  });
});

test.each([
  [{ secret_access_key: 'a1'.repeat(20) }, { secret_access_key: '[redacted:aws_secret_key]' }],
  [{ Authorization: 'Bearer abcdefghijkl' }, { Authorization: 'Bearer [redacted:bearer_token]' }],
  [{ authorization: ['Bearer abcdefghijkl'] }, { authorization: ['Bearer [redacted:bearer_token]'] }],
  [
    { secret_key: 'none', sha: 'a1'.repeat(20) },
    { secret_key: 'none', sha: 'a1'.repeat(20) },
  ],
])('a key labels its own value, parsed or as text: %j', (value, clean) => {
  const labelled = compileSanitizer({ presets: ['aws_secret_key', 'bearer_token'] });
  expect(labelled(value)).toEqual(clean);
  expect(labelled(JSON.stringify(value, null, 2))).toBe(JSON.stringify(clean, null, 2));
});

test.each([
  ['"password":"[^"]*"', '{"a":1,"password":"hunter2"}', '{"a":1,"[redacted:custom]":"[redacted:custom]"}'],
  ['"pin": \\d+', '{"pin": 1234, "b": true}', '{"[redacted:custom]": "[redacted:custom]", "b": true}'],
  ['"password":"[^"]*"', { a: 'b', password: 'hunter2' }, { a: 'b', password: '[redacted:custom]' }],
])('the pattern %s spans a key and its value in %j', (pattern, value, clean) => {
  expect(compileSanitizer({ custom: [pattern] })(value)).toEqual(clean);
});
