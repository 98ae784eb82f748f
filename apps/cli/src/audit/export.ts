import { pipeline } from 'node:stream/promises';
import { hasCode } from '../failure.ts';
import { progress, textLines } from './trail.ts';

export async function exportTrail(dataDir: string | undefined): Promise<void> {
  const show = progress('exporting');
  async function* text() {
    for await (const lines of textLines({ dataDir })) {
      show(lines);
      yield lines.map((line) => `${line}\n`).join('');
    }
  }
  await pipeline(text, process.stdout, { end: false }).catch((error: unknown) => {
    if (!hasCode(error, 'EPIPE')) throw error;
  });
}
