import { createReadStream, readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../failure.ts';

const unreadable = (file: string, error: unknown) =>
  new UsageError(`cannot read ${file}: ${messageOf(error)}`);

/** A text file as editors and shells save it: UTF-8 with or without a byte-order mark, or UTF-16 with one. */
export function readText(file: string): string {
  try {
    const bytes = readFileSync(file);
    const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    throw unreadable(file, error);
  }
}

export async function* fileChunks(file: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(file) as AsyncIterable<Uint8Array>;
  } catch (error) {
    throw unreadable(file, error);
  }
}
