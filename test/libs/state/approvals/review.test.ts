import { parseJson } from '#json';
import { reviewOf } from '#state';

const many = (count, item) => Array.from({ length: count }, (_, n) => item(n));
const tree = (depth) => (depth === 0 ? 'leaf' : many(3, () => tree(depth - 1)));

test('a number keeps its digits', () => {
  const text = '{"order":1311768467463790321,"fee":1.50}';
  expect(reviewOf(parseJson(text), ['a.example'])).toEqual({
    json: `{"args":${text},"destinations":["a.example"]}`,
    truncated: false,
  });
});

test.each([
  ['a long string', '📦'.repeat(500_000)],
  ['a long list', many(100_000, (n) => n)],
  ['many fields', Object.fromEntries(many(50_000, (n) => [`f${n}`, n]))],
  ['a long name', { ['k'.repeat(100_000)]: 1 }],
])('%s is cut with a mark, and the argument after it still shows', (_, padding) => {
  const { json, truncated } = reviewOf({ padding, to: 'mira@example.org' }, []);
  expect([truncated, JSON.parse(json).args.to]).toEqual([true, 'mira@example.org']);
  expect(json).toMatch(/\[cut: \d+ more/);
  expect(Buffer.byteLength(json)).toBeLessThanOrEqual(32 * 1024);
});

test('a deep tree is bounded too', () => {
  const { json, truncated } = reviewOf({ tree: tree(10) }, []);
  expect([truncated, Buffer.byteLength(json) <= 32 * 1024]).toEqual([true, true]);
});

test('a cut leaves no part of a secret', () => {
  const text = `${'x'.repeat(16 * 1024 - 12)} AKIAIOSFODNN7EXAMPLE ${'y'.repeat(50_000)}`;
  expect(reviewOf({ text }, []).json).not.toContain('AKIA');
});
