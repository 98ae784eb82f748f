import { parseJsonInSteps, stringifyJson } from '#json';
import { compileSanitizer, maskLiterals } from '#redaction';
import { mapStrings } from '../../../libs/redaction/src/strings.ts';

const listWith = (last) =>
  parseJsonInSteps(`{"rows":[${'"plain",'.repeat(20_000)}${last}]}`, 64, async () => {});
const sanitize = compileSanitizer({ presets: ['email'] });

test('a large list whose text is clean is not walked', async () => {
  const [value, seen] = [await listWith('"last"'), []];
  expect(
    mapStrings(
      value,
      (text) => seen.push(text) && text,
      () => true,
    ),
  ).toBe(value);
  expect(seen).toEqual(['rows']);
});

test.each([
  '"mira@example.org"',
  '"\\u006dira@example.org"',
  '{"mira@example.org":1}',
  JSON.stringify('{"to":"mira\\u0040example.org"}'),
])('%s at the end of a large list is masked', async (last) => {
  const value = await listWith(last);
  for (const masked of [sanitize(value), maskLiterals(value, ['mira@example.org'])])
    expect(stringifyJson(masked).slice(-60)).toMatch(/\[redacted:(email|secret)\]/);
});
