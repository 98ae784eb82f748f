import { settle, take } from '../../../apps/gateway/src/pipeline/steps/spend/balance.ts';

const price = (microcents) => ({ least: microcents, wanted: microcents, most: microcents });
const [reserved] = take(10, { least: 5, wanted: 500, most: 600 }, 100, 0, 'a');

test('a reservation makes a priced call wait, and is not held against a free one', () => {
  expect(take(reserved, price(20), 100, 1)[1]).toBe('wait');
  expect(take(reserved, price(91), 100, 1)[1]).toBe('over');
  expect(take(reserved, price(0), 50, 1)[1]).toEqual({ microcents: 0, total: 10 });
  expect(settle(reserved, -80, 1, 'a')).toBe(20);
});

test('a reservation that is never settled counts as spent', () => {
  expect(take(reserved, price(20), 100, 3_600_000)[1]).toBe('over');
});
