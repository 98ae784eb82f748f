import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { publicMatchSubject } from '#events';
import { keptSecret, writePrivate } from '../stack/data-dir.ts';

export const natsConfigFile = (dataDir: string) => join(dataDir, 'nats', 'server.conf');

/** With no right to publish, a subscriber cannot reach JetStream's API or any service either. */
export function subscriberPermissions(workspace: string) {
  return { publish: { deny: ['>'] }, subscribe: { allow: [publicMatchSubject(workspace)] } };
}

/** Callward's own user, and one for each workspace that has a password in the folder of subscribers. */
export function natsUsers(dataDir: string) {
  const workspaces = readdirSync(subscribersFolder(dataDir)).filter((name) => !name.includes('.'));
  const own = { user: 'callward', password: keptSecret(join(dataDir, 'nats.key')) };
  return [own, ...workspaces.map((workspace) => subscriberOf(dataDir, workspace))] as const;
}

/** Rewrites the server's config, which it reads again on SIGHUP. */
export function addSubscriber(dataDir: string, workspace: string, rotate: boolean) {
  if (rotate) rmSync(join(subscribersFolder(dataDir), workspace), { force: true });
  const subscriber = subscriberOf(dataDir, workspace);
  const file = natsConfigFile(dataDir);
  const config = JSON.parse(readFileSync(file, 'utf8')) as object;
  writePrivate(file, JSON.stringify({ ...config, authorization: { users: natsUsers(dataDir) } }, null, 2));
  return subscriber;
}

function subscriberOf(dataDir: string, workspace: string) {
  return {
    user: `subscriber-${workspace}`,
    password: keptSecret(join(subscribersFolder(dataDir), workspace)),
    permissions: subscriberPermissions(workspace),
  };
}

function subscribersFolder(dataDir: string): string {
  const folder = join(dataDir, 'nats', 'subscribers');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
