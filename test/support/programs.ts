import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ServerLog } from '../../apps/cli/src/servers/server.ts';
import { tempFolder } from './folders.ts';
import { startEmbedded } from './servers.ts';

/** Runs any server with only the variables in `env`, and resolves once `ready` does with something true. */
export function startProgram(file, { args, cwd, env = {}, ready, pauseMs = 100 }) {
  const folder = tempFolder();
  const name = basename(file);
  const log = new ServerLog(name, folder);
  const program = {
    name,
    spawn: () => log.spawn(file, args, { cwd, env }),
    async ready(_child, signal) {
      while (!(await ready().catch(() => false))) await sleep(pauseMs, undefined, { signal });
    },
    exitDetail: () => log.exitDetail(),
  };
  return startEmbedded(async () => program, folder);
}
