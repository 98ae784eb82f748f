import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { readLines } from '#mcp';

test('a flood of lines arrives whole and in order, a few hundred in each turn of the event loop', async () => {
  const sent = Array.from({ length: 20_000 }, (_, n) => `line ${n}`);
  const [lines, perTurn] = [[], [0]];
  const stream = new PassThrough();
  readLines(stream, {
    maxBytes: () => 100,
    line: (text) => lines.push(text) && perTurn[perTurn.length - 1]++,
    overflow: () => () => {},
  });
  const countTurns = () => stream.readableEnded || (perTurn.push(0) && setImmediate(countTurns));
  countTurns();
  await once(stream.end(sent.join('\n')), 'end');
  expect(lines).toEqual(sent);
  expect(Math.max(...perTurn)).toBeLessThanOrEqual(1000);
});
