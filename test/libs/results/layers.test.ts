import fc from 'fast-check';
import { parseJson, stringifyJson } from '#json';
import { presentSchema } from '#results';
import { present, structured, text } from './present.ts';

const customer = {
  id: 7,
  name: 'A',
  ssn: '1',
  cards: [{ number: '2', kind: 'debit' }],
  auth: { token: '3' },
};
const shown = async (settings, data, resultOptions) =>
  (await present(settings, structured(data), resultOptions)).structuredContent;

test('only the listed fields survive, in the text copy too, and nothing else of the result', async () => {
  const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
  const result = { ...structured(customer), _meta: { copy: customer } };
  result.content.push(image, text('ssn is 1'));
  expect(await present({ fields: ['id', 'cards[*].kind', 'name.first'] }, result)).toEqual(
    structured({ id: 7, cards: [{ kind: 'debit' }] }),
  );
});

test.each([
  ['auth.token', { ...customer, auth: { token: '[REDACTED]' } }],
  ['*.token', { ...customer, auth: { token: '[REDACTED]' } }],
  ['cards[*].number', { ...customer, cards: [{ number: '[REDACTED]', kind: 'debit' }] }],
  ['cards.number', { ...customer, cards: [{ number: '[REDACTED]', kind: 'debit' }] }],
  ['NUMBER', { ...customer, cards: [{ number: '[REDACTED]', kind: 'debit' }] }],
  ['$.token', customer],
])('redact %s', async (path, expected) => {
  expect(await shown({ redact: [path] }, customer)).toEqual(expected);
});

test.each([
  ['JSON in a string', '{"a":{"ssn":"1"}}', '{"a":{"ssn":"#"}}'],
  ['JSON in a string in a string', JSON.stringify({ a: '{"ssn":1}' }), JSON.stringify({ a: '{"ssn":"#"}' })],
  ['an escaped key', '{"\\u0073sn":"1"}', '{"ssn":"#"}'],
  ['a repeated key', '{"a":{"ssn":"1"},"a":2}', '{"a":2}'],
  ['JSON that was cut short', '{"ssn": "1", "b', '#'],
  ['JSON in prose', "Found {'ssn': '1'}", '#'],
  ['prose that only names it', 'The ssn: unknown', 'The ssn: unknown'],
])('a bare name is masked in %s', async (_, note, expected) => {
  expect(await shown({ redact: ['ssn'], censor: '#' }, { note })).toEqual({ note: expected });
});

test('the data of a result with no structuredContent is the JSON in its text, with every digit', async () => {
  const result = { content: [text('{"id":1311768467463790321,"ssn":1}')] };
  expect(await present({ redact: ['ssn'] }, result)).toEqual({
    content: [text('{"id":1311768467463790321,"ssn":"[REDACTED]"}')],
  });
});

test('a result with nothing readable is withheld, and so is one that breaks its outputSchema', async () => {
  expect((await present({ redact: ['ssn'] }, { content: [text('ssn 1')] })).code).toBe(2106);
  const outputSchema = { type: 'object', properties: { id: { type: 'string' } } };
  expect((await present({ fields: ['id'] }, structured(customer), { outputSchema })).code).toBe(2106);
});

test('lists are cut, and the result says by how much', async () => {
  const { content, structuredContent } = await present(
    { max_items: 2 },
    structured({ rows: [1, 2, 3, 4, 5] }),
  );
  expect(structuredContent).toEqual({ rows: [1, 2] });
  expect(content.map((block) => block.text)).toEqual([
    '{"rows":[1,2]}',
    expect.stringContaining('3 were left out'),
  ]);
});

test('a selection narrows what is left, and brings back nothing', async () => {
  const settings = { fields: ['id', 'name', 'ssn'], redact: ['ssn'], select: true };
  expect(await shown(settings, customer, { select: ['id', 'ssn', 'cards'] })).toEqual({
    id: 7,
    ssn: '[REDACTED]',
  });
});

test('a rule reads the whole data, but quotes only what is visible', async () => {
  const rules = [
    { when: [{ path: '$.ssn', op: 'eq', value: '1' }], text: 'Check {{name}} ({{ssn}}{{auth.token}}).' },
    { when: { clauses: [{ path: '$.id', op: 'gt', value: 100 }] }, text: 'Never.' },
  ];
  const { content } = await present(
    { fields: ['name', 'ssn'], redact: ['ssn'], rules },
    structured(customer),
  );
  expect(content.slice(1)).toEqual([text('Check A ([REDACTED]).')]);
});

test("a table's cells stay text", async () => {
  const rows = [{ id: 1, name: 'a|b\n![x](http://a.example)' }, { id: 2 }];
  const { content } = await present({ table: ['id', 'name'] }, structured({ rows }));
  expect(content[1].text.split('\n')).toEqual([
    '| id | name |',
    '| --- | --- |',
    '| 1 | a\\|b !\\[x\\](http://a.example) |',
    '| 2 |  |',
  ]);
});

test('a budget cuts at an item, and keeps the small fields and the guidance', async () => {
  const rows = Array.from({ length: 100 }, (_, id) => ({ id, name: 'x'.repeat(20) }));
  const result = await present(
    { max_bytes: 700, rules: [{ text: 'Mind.' }] },
    structured({ rows, total: 100 }),
  );
  const kept = result.structuredContent.rows.length;
  expect(kept).toBeGreaterThan(0);
  expect(result.structuredContent).toEqual({ rows: rows.slice(0, kept), total: 100 });
  expect(result.content.slice(1).map((block) => block.text)).toEqual([
    'Mind.',
    expect.stringContaining('was cut'),
  ]);
});

test('any result fits any budget, with valid JSON and whole characters', async () => {
  const long = fc.string({
    unit: fc.constantFrom('a', '"', '\n', '\0', 'é', '📦'),
    maxLength: 600,
    size: 'max',
  });
  const data = fc.dictionary(long, fc.oneof(long, fc.array(long), fc.jsonValue()), { maxKeys: 4 });
  await fc.assert(
    fc.asyncProperty(data, long, fc.integer({ min: 256, max: 3000 }), async (value, prose, max_bytes) => {
      const whole = parseJson(
        JSON.stringify({ content: [text(value), text(`P${prose}`)], structuredContent: value }),
      );
      const result = await present({ max_bytes }, whole);
      expect(Buffer.byteLength(stringifyJson(result))).toBeLessThanOrEqual(max_bytes);
      expect(stringifyJson(result)).not.toMatch(/\\ud[89ab]/);
      for (const block of result.content.filter((each) => each.text.startsWith('{'))) JSON.parse(block.text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  { redact: ['a[0]'] },
  { fields: ['a..b'] },
  { censor: 'x' },
  { rules: [{ text: '{{a[}}' }] },
  { max_bytes: 1 },
])('the settings %j are refused', (settings) =>
  expect(presentSchema.safeParse(settings).success).toBe(false),
);
