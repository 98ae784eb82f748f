import { once } from 'node:events';
import { jest } from '@jest/globals';
import { failingJobs, repeat } from '#runtime';
import { eventually } from '../../support/eventually.ts';

test('a job that failed, and whose next round goes on for good, stops counting as failing', async () => {
  let rounds = 0;
  const job = repeat('staying connected', 0, async (stopped) => {
    if (rounds++ === 0) throw new Error('refused');
    await once(stopped, 'abort');
  });
  await eventually(() => expect(rounds).toBe(2));
  expect(failingJobs()).toEqual(['staying connected']);

  const later = jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 11_000);
  expect(failingJobs()).toEqual([]);
  later.mockRestore();
  await job.stop();
});
