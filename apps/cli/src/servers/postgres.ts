import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../failure.ts';
import { waitUntil } from '../processes/wait.ts';
import { loadOrCreateSecret, readIfPresent } from '../stack/data-dir.ts';
import { diskShortage, freeMegabytes, RESTART_MB } from './disk.ts';
import { findProgram, type WantedProgram } from './find.ts';
import { postgresAccount, withFolderAccess } from './postgres-account.ts';
import { createCluster } from './postgres-cluster.ts';
import { stablePort, LOOPBACK, ServerLog, type EmbedServer } from './server.ts';

const OLDEST = 13;

/** `fsync`, `synchronous_commit` and `full_page_writes` stay on. */
const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  timezone: 'UTC',
  // Events arrive in large batches: fewer checkpoints mean fewer whole index pages in the WAL.
  shared_buffers: '256MB',
  wal_buffers: '16MB',
  checkpoint_timeout: '15min',
  random_page_cost: '1.1',
  jit: 'off',
  // One process fewer. Nothing subscribes to another database.
  max_logical_replication_workers: '0',
  // A failed statement and its detail can quote rows.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
};

/** The write-ahead log keeps the space that it has once taken, so it gets at most an eighth of what is free. */
function walSizes(dataDir: string) {
  const megabytes = Math.min(2048, Math.max(48, Math.floor(freeMegabytes(dataDir) / 8)));
  return { max_wal_size: `${megabytes}MB`, min_wal_size: `${Math.min(80, megabytes)}MB` };
}

/** A data folder can be opened only by the major version that made it. */
export function wantedPostgres(folder: string, madeBy?: number): WantedProgram {
  return {
    title: madeBy ? `Postgres ${madeBy}, which made ${folder},` : `Postgres ${OLDEST} or later`,
    command: 'postgres',
    folders: [
      '/usr/lib/postgresql/*/bin',
      '/usr/pgsql-*/bin',
      '/usr/libexec/postgresql*',
      '/usr/local/pgsql/bin',
      '/opt/homebrew/opt/postgresql*/bin',
      '/usr/local/opt/postgresql*/bin',
      '/Applications/Postgres.app/Contents/Versions/*/bin',
    ],
    suits: ([major]) => (madeBy ? major === madeBy : major >= OLDEST),
    packages: {
      apt: madeBy ? `postgresql-${madeBy}` : 'postgresql',
      brew: `postgresql@${madeBy ?? 17}`,
      apk: `postgresql${madeBy ?? ''}`,
      dnf: `postgresql${madeBy ?? ''}-server`,
    },
    variable: 'CALLWARD_DATABASE_URL',
  };
}

/** What `pg_ctl` waits for: the pid file's first line is the server's id, and its eighth its state. */
function isReady(folder: string, pid?: number): boolean {
  const lines = readIfPresent(join(folder, 'postmaster.pid'))?.split('\n') ?? [];
  return Number(lines[0]) === pid && lines[7]?.trim() === 'ready';
}

export const embeddedPostgres: EmbedServer = async (setting) => {
  const { dataDir } = setting;
  const folder = join(dataDir, 'postgres');
  const keyFile = join(dataDir, 'postgres.key');
  const madeBy = Number(readIfPresent(join(folder, 'PG_VERSION'))) || undefined;
  if (!madeBy && existsSync(folder))
    throw new Failure(`${folder} is not a database: choose another --data-dir`);
  if (madeBy && !existsSync(keyFile)) throw new Failure(`${keyFile}, the database's password, is missing`);

  const account = postgresAccount(folder);
  const postgres = await findProgram({ ...wantedPostgres(folder, madeBy), account }, setting);
  const password = loadOrCreateSecret(keyFile);
  if (!madeBy) await createCluster(folder, password, postgres, account);
  const port = await stablePort('postgres', setting);

  const flags = Object.entries({ ...SETTINGS, ...walSizes(dataDir), port }).map(
    ([name, value]) => `--${name}=${value}`,
  );
  const log = new ServerLog('postgres', dataDir);
  return {
    name: 'postgres',
    url: `postgres://callward:${password}@${LOOPBACK}:${port}/postgres`,
    spawn: () =>
      withFolderAccess(folder, account, (path, fds) =>
        log.spawn(postgres.file, ['-D', path, ...flags], { ...account, cwd: '/', env: postgres.env }, fds),
      ),
    ready: (child, ended) => waitUntil(() => isReady(folder, child.pid), ended),
    restartBlocker: () => diskShortage(dataDir, RESTART_MB),
    exitDetail: () => log.exitDetail(),
  };
};
