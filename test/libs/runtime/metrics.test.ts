import { render, snapshot, gauge } from '../../../libs/runtime/src/telemetry/registry.ts';
import { counter, histogram } from '../../../libs/runtime/src/telemetry/tallies.ts';

const linesOf = async (name, processes = 1) =>
  (await render(Array(processes).fill(await snapshot()))).split('\n').filter((line) => line.startsWith(name));

test('a bucket counts the values up to and including its bound', async () => {
  const waits = histogram({ name: 'wait_seconds', help: 'Waits.', bounds: [1, 5] }, 'kind');
  for (const seconds of [0, 1, 2, 9]) waits('a').observe(seconds);
  expect(await linesOf('wait_seconds')).toEqual([
    'wait_seconds_bucket{kind="a",le="1"} 2',
    'wait_seconds_bucket{kind="a",le="5"} 3',
    'wait_seconds_bucket{kind="a",le="+Inf"} 4',
    'wait_seconds_sum{kind="a"} 12',
    'wait_seconds_count{kind="a"} 4',
  ]);
});

test('the counts of several processes are added, and their states are not', async () => {
  counter({ name: 'many_total', help: 'Many.' }, 'code')(7).add(2);
  gauge({ name: 'many_up', help: 'Up.', aggregator: 'min' }, () => 1);
  expect(await linesOf('many_', 3)).toEqual(['many_total{code="7"} 6', 'many_up 1']);
});

test('a metric that cannot be read is left out, and the others are served', async () => {
  gauge({ name: 'some_broken', help: 'Broken.' }, () => Promise.reject(new Error('down')));
  gauge({ name: 'some_whole', help: 'Whole.' }, () => 1);
  expect(await linesOf('some_')).toEqual(['some_whole 1']);
});
