import { parseJson } from '#json';
import { lazyArgumentCheck } from '#policy';

const faults = (schema, args, strict = true) => lazyArgumentCheck(schema, strict)(args)?.details.errors ?? [];
const object = (properties, rest) => ({ type: 'object', properties, ...rest });

test('the error names each field and what it takes, and its event names none', () => {
  const schema = object(
    { city: { type: 'string' }, days: { type: 'integer', maximum: 7 }, unit: { enum: ['C', 'F'] } },
    { required: ['city'] },
  );
  const { code, message, reason } = lazyArgumentCheck(schema, true)({ town: 'x', days: 9, unit: 'K' });
  expect(code).toBe(2104);
  expect(message).toBe(
    "The arguments do not fit the tool's schema: town is not a field (the fields are: city, days, unit); " +
      'city is required, and takes "string"; days must be <= 7; unit must be one of ["C","F"].',
  );
  expect(reason).not.toContain('town');
});

test.each([
  ['in a nested object', object({ a: { items: object({ b: {} }) } }), { a: [{ c: 1 }] }, ['/a/0/c']],
  [
    'behind a reference',
    object({ a: { $ref: '#/$defs/a' } }, { $defs: { a: object({}) } }),
    { a: { x: 1 } },
    ['/a/x'],
  ],
  [
    'that no part of allOf lists',
    { allOf: [object({ a: {} }), object({ b: {} })] },
    { a: 1, b: 1, c: 1 },
    ['/c'],
  ],
  ['where more are allowed', object({}, { additionalProperties: true }), { c: 1 }, []],
  ['in an object with no properties', { type: 'object' }, { c: 1 }, []],
  ['beside a free-form branch', { anyOf: [object({ a: {} }), { type: 'object' }] }, { c: 1 }, []],
  [
    'that a condition adds',
    object({ a: {} }, { if: { required: ['a'] }, else: object({ c: {} }) }),
    { c: 1 },
    [],
  ],
])('an unlisted key %s', (_, schema, args, paths) => {
  expect(faults(schema, args).map(({ path }) => path)).toEqual(paths);
  expect(faults(schema, args, false)).toEqual([]);
});

test.each([
  ['http://json-schema.org/draft-07/schema#', { items: [{ type: 'string' }] }],
  ['https://json-schema.org/draft/2019-09/schema', { items: [{ type: 'string' }] }],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [{ type: 'string' }] }],
  [undefined, { prefixItems: [{ type: 'string' }], example: 'an unknown keyword' }],
])('the dialect %s is read as such', ($schema, pair) => {
  const schema = object({ pair }, $schema && { $schema });
  expect([faults(schema, { pair: ['a', 1] }).length, faults(schema, { pair: [1] }).length]).toEqual([0, 1]);
});

test('a number is checked by its value', () => {
  expect(faults(object({ n: { type: 'integer' } }), parseJson('{"n":25.0}'))).toEqual([]);
});

test('a pattern runs on RE2, and one that RE2 cannot express is left to the tool', () => {
  const schema = object({ a: { pattern: '^(a+)+$' }, b: { pattern: '^(?!x)' } });
  expect(faults(schema, { a: `${'a'.repeat(50_000)}!`, b: 'x' }).map(({ path }) => path)).toEqual(['/a']);
});

test('a schema that cannot be used closes its tool, unless the connector is not strict', () => {
  const schema = { $ref: 'https://schemas.example/a.json' };
  expect(lazyArgumentCheck(schema, true)({}).message).toContain('strict: false');
  expect(lazyArgumentCheck(schema, false)({})).toBeUndefined();
});
