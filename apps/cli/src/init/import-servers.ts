import { type Imported, importServer } from './import-server.ts';
import type { Server, SettingsFile } from './settings-file.ts';

export const SIGN_IN_KEYS = [
  'oauth',
  'auth',
  'scopes',
  'oauth_resource',
  'authProviderType',
  'oauthClientId',
];

/** Each server as a connector under a name that it may have, and a line on what became of each. */
export function importServers({ servers, project, syntax }: SettingsFile, configFolder: string) {
  const connectors = new Map<string, Imported>();
  const report = servers.map((server) => {
    const { name, entry } = server;
    const quoted = JSON.stringify(name) + (server.project ? ` of ${server.project}` : '');
    if (isOverridden(server, servers)) return `skipped ${quoted}: a later server has the same name`;
    const imported = importServer(entry, {
      project: server.project ?? project,
      config: configFolder,
      syntax,
    });
    if ('skipped' in imported) return `skipped ${quoted}: ${imported.skipped}`;

    const connector = freeName(name, connectors);
    connectors.set(connector, imported);
    const renamed = connector === name ? '' : ` as ${connector}`;
    const ignored = imported.ignoredKeys.map((key) => JSON.stringify(key)).join(', ');
    const unread = ignored && `, without ${ignored}, which Callward does not read`;
    return `imported ${quoted}${renamed}${unread}${signInAdvice(connector, imported)}`;
  });
  return { connectors, report };
}

/** A client keeps OAuth tokens out of its settings, so a remote server with no credential there may want one. */
function signInAdvice(name: string, { connector: { url, headers = {} }, ignoredKeys }: Imported): string {
  if (url === undefined || hasCredential(headers)) return '';
  const lead = ignoredKeys.some((key) => SIGN_IN_KEYS.includes(key)) ? 'It needs' : 'If it needs';
  return `. ${lead} a browser sign-in: add "oauth: { grant: authorization_code }" to it, and run \`callward connectors login ${name}\``;
}

export function hasCredential(headers: object): boolean {
  return Object.keys(headers).some((name) => /auth|key|token|secret/i.test(name));
}

export function isOverridden(server: Server, servers: Server[]): boolean {
  return (
    servers.findLast(({ name, project }) => name === server.name && project === server.project) !== server
  );
}

export function freeName(written: string, taken: { has(name: string): boolean }): string {
  const words = written
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*/g);
  const name = words?.join('-').slice(0, 64) ?? 'server';
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}-${count}`;
  return free;
}
