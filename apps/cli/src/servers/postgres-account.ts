import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, openSync, statSync } from 'node:fs';
import { Failure } from '../failure.ts';

export interface Account {
  uid: number;
  gid: number;
}

function lookUp(user: string): Account | undefined {
  const id = (flag: string) => Number(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout);
  const uid = id('-u');
  return uid ? { uid, gid: id('-g') } : undefined;
}

/** Postgres refuses to run as root. Returns who runs it instead, or nothing if we are an ordinary user. */
export function postgresAccount(folder: string): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const existing = statSync(folder, { throwIfNoEntry: false });
  if (existing?.uid) return { uid: existing.uid, gid: existing.gid };
  const account = lookUp('postgres') ?? lookUp('nobody');
  if (!account) throw new Failure('Postgres cannot run as root, and there is no `postgres` or `nobody` user');
  // A folder that root restored from a backup.
  if (existing) chownTree(folder, account);
  return account;
}

export function chownTree(folder: string, { uid, gid }: Account): void {
  execFileSync('chown', ['-R', `${uid}:${gid}`, folder]);
}

/**
 * Lets a child reach `folder` though its account may not pass the folders above, such as /root: the child inherits
 * the open folder as descriptor 3 and goes through /proc. No permission is widened.
 */
export function withFolderAccess<T>(
  folder: string,
  account: Account | undefined,
  spawn: (path: string, fds: number[]) => T,
): T {
  if (!account || process.platform !== 'linux') return spawn(folder, []);
  const fd = openSync(folder, 'r');
  try {
    return spawn('/proc/self/fd/3', [fd]);
  } finally {
    closeSync(fd);
  }
}
