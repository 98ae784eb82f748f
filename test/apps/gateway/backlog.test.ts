import { jest } from '@jest/globals';
import { Backlog } from '../../../apps/gateway/src/admission/backlog.ts';

afterEach(() => jest.useRealTimers());

/** Whether a call is shed at each of these counts, which come 300 ms apart with `restMs` of idling between them. */
function shedAt(counts, restMs = 0) {
  jest.useFakeTimers();
  let idleMs = 0;
  const backlog = new Backlog(10, () => idleMs);
  return counts.map((waiting) => {
    jest.advanceTimersByTime(300);
    idleMs += restMs;
    return Number(backlog.isOverloaded(waiting));
  });
}

test('a burst of any size is let in, and so is the next after a calm', () => {
  expect(shedAt([1000, 1000, 1000, 1000, 0, 0, 1000, 1000])).toEqual([0, 0, 0, 0, 0, 0, 0, 0]);
});

test('a backlog that has stood for a second is cut to the limit', () => {
  expect(shedAt([10, 10, 10, 10, 10, 10, 9])).toEqual([0, 0, 0, 0, 1, 1, 0]);
});

test('bursts that are worked off with time to spare are let in, however long they go on', () => {
  expect(shedAt(Array(20).fill(300), 200)).not.toContain(1);
});
