import { mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { waitUntil } from '../processes/wait.ts';
import { writePrivate } from '../stack/data-dir.ts';
import { diskShortage, RESTART_MB } from './disk.ts';
import { findProgram } from './find.ts';
import { natsRestartCheck } from './nats-health.ts';
import { natsConfigFile, natsUsers } from './nats-users.ts';
import { stablePort, LOOPBACK, ServerLog, type EmbedServer, type ServerSetting } from './server.ts';

/**
 * By default NATS refuses to make or open streams whose limits add up to more than 75% of the free disk, however
 * little they hold. With this, they take space only as they fill.
 */
const MAX_FILE_STORE = 2 ** 50;

export function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK).on('error', () => resolve(false));
    // The server speaks first, and only once JetStream has recovered its streams.
    socket.once('data', () => resolve(true)).once('data', () => socket.destroy());
  });
}

export function findNats(setting: ServerSetting) {
  return findProgram(
    {
      title: 'NATS 2.9 or later',
      command: 'nats-server',
      folders: ['/usr/sbin', '/usr/local/sbin', '/usr/local/bin', '/opt/homebrew/bin'],
      suits: ([major, minor]) => major > 2 || (major === 2 && minor >= 9),
      packages: { apt: 'nats-server', brew: 'nats-server', apk: 'nats-server', dnf: 'nats-server' },
      variable: 'CALLWARD_NATS_URL',
    },
    setting,
  );
}

export const embeddedNats: EmbedServer = async (setting) => {
  const { dataDir } = setting;
  const nats = await findNats(setting);
  const folder = join(dataDir, 'nats');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const users = natsUsers(dataDir);
  const port = await stablePort('nats', setting);
  // `always` would cost every call an fsync. Version 2.9 has no such setting.
  const [major, minor] = nats.version;
  const jetstream = major > 2 || minor >= 10 ? { sync_interval: '1s' } : {};
  const configFile = natsConfigFile(dataDir);
  const config = {
    listen: `${LOOPBACK}:${port}`,
    authorization: { users },
    // Given as a flag, the folder would keep the server from reloading its users.
    jetstream: { ...jetstream, store_dir: '.', max_file_store: MAX_FILE_STORE },
  };
  writePrivate(configFile, JSON.stringify(config, null, 2));

  const urlOf = ({ user, password }: (typeof users)[number]) =>
    `nats://${user}:${password}@${LOOPBACK}:${port}`;
  const log = new ServerLog('nats', dataDir);
  return {
    name: 'nats',
    url: urlOf(users[0]),
    userUrls: Object.fromEntries(users.map((user) => [user.user, urlOf(user)])),
    spawn: () => log.spawn(nats.file, ['--config', configFile], { cwd: folder, env: nats.env }),
    ready: (_child, ended) => waitUntil(() => accepts(port), ended),
    restartReason: natsRestartCheck(dataDir, urlOf(users[0])),
    restartBlocker: () => diskShortage(dataDir, RESTART_MB),
    exitDetail: () => log.exitDetail(),
  };
};
