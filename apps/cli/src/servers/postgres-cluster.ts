import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Failure } from '../failure.ts';
import type { FoundProgram } from './find.ts';
import { chownTree, withFolderAccess, type Account } from './postgres-account.ts';

const INITDB_FLAGS = ['--username=callward', '--auth=scram-sha-256', '--encoding=UTF8', '--locale=C'];

/** Runs `initdb` beside `folder` and renames the result, so that an interrupted run leaves nothing half made. */
export async function createCluster(
  folder: string,
  password: string,
  postgres: FoundProgram,
  account: Account | undefined,
): Promise<void> {
  const program = join(dirname(realpathSync(postgres.file)), 'initdb');
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  try {
    writeFileSync(join(draft, 'password'), password, { mode: 0o600 });
    if (account) chownTree(draft, account);
    const initdb = withFolderAccess(draft, account, (path, fds) =>
      spawn(program, [...INITDB_FLAGS, `--pwfile=${path}/password`, `${path}/data`], {
        ...account,
        cwd: '/',
        env: postgres.env,
        stdio: ['ignore', 'ignore', 'pipe', ...fds],
      }),
    );
    const [complaint] = await Promise.all([initdb.stderr && text(initdb.stderr), once(initdb, 'exit')]);
    if (initdb.exitCode !== 0)
      throw new Failure(`could not create the database in ${folder}: ${complaint?.trim()}`);
    renameSync(join(draft, 'data'), folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
