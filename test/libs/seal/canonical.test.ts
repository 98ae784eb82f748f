import fc from 'fast-check';
import { parseJson } from '#json';
import { canonicalJson } from '#seal';

const seeded = { seed: 1, numRuns: 300 };

test('keys sort as their UTF-8 bytes do', () => {
  const key = fc.string({ unit: fc.constantFrom('a', '1', 'é', 'Ａ', '\uffff', '📦', '📧'), maxLength: 3 });
  fc.assert(
    fc.property(fc.uniqueArray(key), (keys) => {
      const sorted = keys.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
      const text = canonicalJson(Object.fromEntries(keys.map((each) => [each, 0])));
      expect(text).toBe(`{${sorted.map((each) => `"${each}":0`).join(',')}}`);
    }),
    seeded,
  );
});

test('it keeps the value, whatever the white space on the wire', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      const canonical = canonicalJson(parseJson(text));
      expect(JSON.parse(canonical)).toEqual(JSON.parse(text));
      expect(canonicalJson(parseJson(JSON.stringify(JSON.parse(text), null, 2)))).toBe(canonical);
    }),
    seeded,
  );
});
