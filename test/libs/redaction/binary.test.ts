import { compileSanitizer, maskLiterals, PRESETS } from '#redaction';
import fc from 'fast-check';

const KEY = 'AKIAIOSFODNN7EXAMPLE';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const sanitize = compileSanitizer({ presets: PRESETS, custom: [String.raw`\d{2}`] });

describe.each([
  ['an image', (data) => ({ type: 'image', data, mimeType: 'image/png' })],
  ['an audio block', (data) => ({ type: 'audio', data, mimeType: 'audio/wav' })],
  ['a blob', (blob) => ({ type: 'resource', resource: { uri: 'file:///a', blob } })],
])('the base64 of %s', (_, block) => {
  test('is never rewritten', () => {
    fc.assert(
      fc.property(fc.uint8Array({ minLength: 96, maxLength: 300 }), (bytes) => {
        const data = `AAA/${KEY}/AAA${Buffer.from(bytes).toString('base64')}`;
        const result = { content: [block(data), block(data.replace(/.{76}/g, '$&\n'))] };
        expect(sanitize(result)).toBe(result);
        expect(maskLiterals(result, [data.slice(40, 46)])).toBe(result);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test('is kept in a small file too', () => {
    expect(compileSanitizer({ custom: [String.raw`[\w+/]{40,}`] })(block(PIXEL))).toEqual(block(PIXEL));
    expect(sanitize(block('AP8A12/w'))).toEqual(block('AP8A12/w'));
  });

  test.each([
    KEY,
    `key/${KEY}`,
    `the key is ${KEY}`,
    `${PIXEL}${KEY}`,
    `iVBORw0KGgo\n${KEY}`,
    `${'A'.repeat(200)} ${KEY}`,
  ])('does not hide the text %j', (text) => expect(JSON.stringify(sanitize(block(text)))).not.toContain(KEY));

  test('does not hide a known secret', () => {
    const padded = `${PIXEL.slice(0, 64)}FAKE0secret0${'A'.repeat(200)}`;
    expect(JSON.stringify(maskLiterals(block(padded), ['FAKE0secret0']))).not.toContain('FAKE');
  });
});

test("a block's other members are still cleaned, and so is base64 outside a block", () => {
  const data = `${'A'.repeat(199)}/${KEY}`;
  expect(sanitize({ type: 'image', data: PIXEL, text: KEY }).text).toBe('[redacted:aws_access_key]');
  expect(sanitize({ type: 'text', data }).data).not.toContain(KEY);
});
