import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../failure.ts';

/** A new database takes 40 MB, and its write-ahead log grows to 50 MB at least. */
const NEW_FOLDER_MB = 200;

/** Enough for both stores to recover their files: Postgres may need two more log segments of 16 MB. */
export const RESTART_MB = 50;

export function freeMegabytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return Math.floor((bavail * bsize) / 1e6);
}

/** Says how much is missing, if the disk has less than `neededMb` free. */
export function diskShortage(dataDir: string, neededMb: number): string | undefined {
  const free = freeMegabytes(dataDir);
  return free < neededMb ? `${dataDir} has ${free} MB of free disk, and needs ${neededMb} MB` : undefined;
}

export function assertDiskSpace(dataDir: string): void {
  const isUsed = ['nats', 'postgres'].some((store) => existsSync(join(dataDir, store)));
  const shortage = diskShortage(dataDir, isUsed ? RESTART_MB : NEW_FOLDER_MB);
  if (shortage) throw new Failure(`${shortage}: free some space, or choose another --data-dir`);
}
