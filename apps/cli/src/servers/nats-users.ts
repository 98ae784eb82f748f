import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { NATS_PERMISSIONS } from '#bus';
import { publicMatchSubject } from '#events';
import { loadOrCreateSecret, writePrivate } from '../stack/data-dir.ts';

export const natsConfigFile = (dataDir: string) => join(dataDir, 'nats', 'server.conf');

/** With no right to publish, a subscriber cannot reach JetStream's API or any service either. */
export function subscriberPermissions(workspace: string) {
  return { publish: { deny: ['>'] }, subscribe: { allow: [publicMatchSubject(workspace)] } };
}

/** The owner's user, which may do anything; each service's; and one for each workspace that has a subscriber. */
export function natsUsers(dataDir: string) {
  const workspaces = readdirSync(folderOf(dataDir, 'subscribers')).filter((name) => !name.includes('.'));
  return [
    { user: 'callward', password: loadOrCreateSecret(join(dataDir, 'nats.key')) },
    ...serviceUsers((user) => loadOrCreateSecret(join(folderOf(dataDir, 'services'), user))),
    ...workspaces.map((workspace) => subscriberOf(dataDir, workspace)),
  ] as const;
}

export function serviceUsers(passwordOf: (user: string) => string) {
  return [...NATS_PERMISSIONS].map(([user, permissions]) => ({
    user,
    password: passwordOf(user),
    permissions,
  }));
}

/** Rewrites the server's config, which it reads again on SIGHUP. */
export function addSubscriber(dataDir: string, workspace: string, rotate: boolean) {
  if (rotate) rmSync(join(folderOf(dataDir, 'subscribers'), workspace), { force: true });
  const subscriber = subscriberOf(dataDir, workspace);
  const file = natsConfigFile(dataDir);
  const config = JSON.parse(readFileSync(file, 'utf8')) as object;
  writePrivate(file, JSON.stringify({ ...config, authorization: { users: natsUsers(dataDir) } }, null, 2));
  return subscriber;
}

function subscriberOf(dataDir: string, workspace: string) {
  return {
    user: `subscriber-${workspace}`,
    password: loadOrCreateSecret(join(folderOf(dataDir, 'subscribers'), workspace)),
    permissions: subscriberPermissions(workspace),
  };
}

function folderOf(dataDir: string, users: 'services' | 'subscribers'): string {
  const folder = join(dataDir, 'nats', users);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
