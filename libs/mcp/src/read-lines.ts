import type { Readable } from 'node:stream';
import { type LineListener, LineReader, NEWLINE } from './line-reader.ts';

const LINES_PER_TURN = 500;

/** Reads a stream's lines. After every few hundred, the event loop gets a turn, and the writer has to wait. */
export function readLines(stream: Readable, listener: LineListener): void {
  const reader = new LineReader(listener);
  let linesLeft = LINES_PER_TURN;
  stream.on('end', () => reader.endLine());
  stream.on('data', (chunk: Buffer) => {
    let end = 0;
    for (let found; linesLeft > 0 && (found = chunk.indexOf(NEWLINE, end)) !== -1; linesLeft--)
      end = found + 1;
    if (linesLeft > 0) return reader.feed(chunk);
    stream.pause();
    if (end < chunk.length) stream.unshift(chunk.subarray(end));
    setImmediate(() => {
      linesLeft = LINES_PER_TURN;
      stream.resume();
    });
    reader.feed(chunk.subarray(0, end));
  });
}
