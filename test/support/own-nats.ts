import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pickPort } from '../../apps/cli/src/processes/ports.ts';
import { waitUntil } from '../../apps/cli/src/processes/wait.ts';
import { accepts, findNats } from '../../apps/cli/src/servers/nats.ts';
import { LOOPBACK, ServerLog } from '../../apps/cli/src/servers/server.ts';
import { tempFolder } from './folders.ts';
import { startEmbedded } from './servers.ts';

/** The one that `callward up` would run. */
export const systemNatsServer = async () => (await findNats({ dataDir: '', report: () => {} })).file;

/** A NATS as a user would set it up, from the text of a config. It listens at `address`, on loopback. */
export async function startOwnNats(program, config, env = {}) {
  const folder = tempFolder();
  const port = await pickPort(LOOPBACK);
  const address = `${LOOPBACK}:${port}`;
  writeFileSync(join(folder, 'server.conf'), `listen: "${address}"\n${config}`);
  const log = new ServerLog('nats', folder);
  const embed = async () => ({
    name: 'nats',
    url: `nats://${address}`,
    spawn: () => log.spawn(program, ['--config', 'server.conf'], { cwd: folder, env }),
    ready: (_child, ended) => waitUntil(() => accepts(port), ended),
    exitDetail: () => log.exitDetail(),
  });
  return { ...(await startEmbedded(embed, folder)), address, port };
}
