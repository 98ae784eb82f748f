import { randomBytes } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { hasCode, messageOf, UsageError } from '../failure.ts';

export function defaultDataDir(): string {
  const paths = envPaths('callward', { suffix: '' });
  // On Linux, `log` is the XDG state folder.
  return process.platform === 'linux' ? paths.log : paths.data;
}

export const adminKeyFile = (dataDir: string) => join(dataDir, 'admin.key');

/** A folder that already holds other things keeps its mode; all that we put in it is private anyway. */
export function prepareDataDir(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
    if (readdirSync(dataDir).length === 0) chmodSync(dataDir, 0o700);
  } catch (error) {
    if (hasCode(error, 'EPERM')) return; // A mounted volume: ours to write in, not to change.
    throw new UsageError(`cannot use ${dataDir} as the data folder: ${messageOf(error)}`);
  }
}

export function readIfPresent(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Readers see the old text or the new, never a part. */
export function writePrivate(file: string, text: string): void {
  const draft = `${file}.${process.pid}.new`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, file);
}

/** Returns false if the file exists. A link appears whole, and fails if the name is taken. */
export function createPrivate(file: string, text: string): boolean {
  const draft = `${file}.${process.pid}.draft`;
  writePrivate(draft, text);
  try {
    linkSync(draft, file);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

/** The random secret kept in `file`, made on first use. */
export function loadOrCreateSecret(file: string): string {
  const kept = readIfPresent(file)?.trim();
  if (kept) return kept;
  const secret = randomBytes(32).toString('hex');
  writePrivate(file, `${secret}\n`);
  return secret;
}
