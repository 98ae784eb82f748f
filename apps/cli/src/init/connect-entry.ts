import { callwardBin } from '../installation.ts';
import type { Syntax } from './references.ts';

/** A client's entry for `callward connect`. It has whole paths, since a desktop program seldom has the shell's PATH. */
export function connectEntry(syntax: Syntax, dataDir: string, connector?: string): Record<string, unknown> {
  const args = [
    callwardBin,
    'connect',
    '--data-dir',
    dataDir,
    ...(connector ? ['--connector', connector] : []),
  ];
  if (syntax === 'opencode') return { type: 'local', command: [process.execPath, ...args] };
  return { command: process.execPath, args };
}
