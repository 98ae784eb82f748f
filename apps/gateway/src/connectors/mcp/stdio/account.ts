import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export interface Account {
  uid: number;
  gid: number;
  /** This account's `HOME`, `USER` and `LOGNAME`, which replace Callward's own. */
  env: Record<string, string>;
}

/** Finds the account for a `user` setting: a name, a uid, or `uid:gid`, which need not be in the user database. */
export async function accountOf(user: string): Promise<Account> {
  const [, uid, gid] = /^(\d+):(\d+)$/.exec(user) ?? [];
  if (uid && gid) return { uid: Number(uid), gid: Number(gid), env: {} };
  const { stdout } = await promisify(execFile)('getent', ['passwd', '--', user], { timeout: 10_000 }).catch(
    () => {
      throw new Error(`cannot find the user "${user}"; name one that exists, or write "uid:gid"`);
    },
  );
  const [name = '', , foundUid, foundGid, , home = '/'] = stdout.split(':');
  return { uid: Number(foundUid), gid: Number(foundGid), env: { HOME: home, USER: name, LOGNAME: name } };
}
