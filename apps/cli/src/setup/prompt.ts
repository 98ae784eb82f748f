import { createInterface } from 'node:readline';
import { Failure } from '../failure.ts';
import { printable } from '../operator/terminal.ts';

export interface SetupFlags {
  dataDir: string;
  yes?: true;
  start: boolean;
}

export function show(...lines: string[]): void {
  console.log(lines.map(printable).join('\n'));
}

export function showList(title: string, lines: string[]): void {
  if (lines.length > 0) show(title, ...lines.map((line) => `  ${line}`), '');
}

/** Rejects unless the user agrees. The end of the input is a no. */
export async function confirm({ yes }: SetupFlags): Promise<void> {
  if (yes) return;
  process.stdout.write('Apply these changes? [y/N] ');
  const lines = createInterface({ input: process.stdin });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) console.log();
  if (/^\s*y(es)?\s*$/i.test(String(answer.value))) return;
  throw new Failure('nothing was changed. To apply the changes without being asked, add --yes');
}
