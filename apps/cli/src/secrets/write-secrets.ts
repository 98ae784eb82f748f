import { lchownSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { roleOf } from '#store';
import { serviceUsers } from '../servers/nats-users.ts';
import { keepAuditKeys } from '../stack/audit-keys.ts';
import { adminKeyFile, loadOrCreateSecret, readIfPresent, writePrivate } from '../stack/data-dir.ts';
import { type Secrets, variables } from '../stack/service-options.ts';
import { definitionOf, serviceNames } from '../stack/services.ts';
import { createAuthority, issue, type Pair, isStillValid } from './authority.ts';

export interface Deployment {
  /** Where the services reach each store. */
  nats: URL;
  postgres: URL;
  /** Further names of the gateway and the operator API. */
  name: string[];
  owner?: number;
}

type Files = Record<string, string>;

/** Keeps every secret in `root/keys`, making those that are missing, and gives each part a folder with its own. */
export async function writeSecrets(root: string, { nats, postgres, name, owner }: Deployment): Promise<void> {
  const keys = folderIn(root, 'keys');
  const password = (store: string, user: string) => loadOrCreateSecret(join(keys, `${store}-${user}.key`));
  const databaseUrl = (role: string) =>
    `postgres://${role}:${password('postgres', role)}@${postgres.host}/callward?sslmode=verify-full`;
  const shared = { adminToken: loadOrCreateSecret(adminKeyFile(keys)), ...keepAuditKeys(keys, {}) };
  const authority = await loadOrCreatePair(keys, 'ca', createAuthority, () => true);

  async function writeFolder(part: string, hosts: string[], files: Files): Promise<void> {
    const folder = folderIn(root, part);
    const all = { ...files, 'ca.crt': authority.cert };
    for (const [file, text] of Object.entries(all)) writePrivate(join(folder, file), text);
    const isValid = (pair: Pair) => isStillValid(pair, authority, hosts);
    if (hosts.length > 0) await loadOrCreatePair(folder, 'tls', () => issue(authority, hosts), isValid);
  }

  const roles: string[] = [];
  for (const service of serviceNames) {
    const { secrets, optional = [], port } = definitionOf(service);
    const own: Secrets = { ...shared };
    own.natsUrl = `tls://${service}:${password('nats', service)}@${nats.host}`;
    if (secrets.includes('databaseUrl')) {
      roles.push(roleOf(service));
      own.databaseUrl = databaseUrl(roleOf(service));
    }
    const files = [...secrets, ...optional].map((secret) => [variables[secret], `${own[secret]}\n`] as const);
    await writeFolder(
      service,
      port ? [service, 'localhost', '127.0.0.1', ...name] : [service],
      Object.fromEntries(files),
    );
  }

  const users = serviceUsers((user) => password('nats', user));
  await writeFolder('nats', [hostOf(nats)], { 'users.conf': `users: ${JSON.stringify(users, null, 2)}\n` });
  await writeFolder('postgres', [hostOf(postgres)], {
    password: password('postgres', 'callward'),
    'roles.sql': roles
      .map((role) => `CREATE ROLE ${role} LOGIN PASSWORD '${password('postgres', role)}';\n`)
      .join(''),
  });
  await writeFolder('migrate', [], { [variables.databaseUrl]: `${databaseUrl('callward')}\n` });
  await writeFolder('cli', [], {
    CALLWARD_TOKEN: `${shared.adminToken}\n`,
    [variables.auditPublicKeys]: `${shared.auditPublicKeys}\n`,
  });
  if (owner !== undefined) chownFolders(root, owner);
}

const hostOf = ({ hostname }: URL) => hostname.replace(/^\[(.*)]$/, '$1');

function folderIn(root: string, name: string): string {
  const folder = join(root, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** The key is written first, so a run that is cut short leaves no certificate without one. */
async function loadOrCreatePair(
  folder: string,
  name: string,
  make: () => Promise<Pair>,
  isValid: (pair: Pair) => boolean,
) {
  const [certFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const [cert, key] = [readIfPresent(certFile), readIfPresent(keyFile)];
  if (cert && key && isValid({ cert, key })) return { cert, key };
  const pair = await make();
  writePrivate(keyFile, pair.key);
  writePrivate(certFile, pair.cert);
  return pair;
}

/** Each folder and what lies directly in it, but for the keys. */
function chownFolders(root: string, owner: number): void {
  for (const folder of readdirSync(root, { withFileTypes: true })) {
    if (!folder.isDirectory() || folder.name === 'keys') continue;
    const path = join(root, folder.name);
    for (const file of ['.', ...readdirSync(path)]) lchownSync(join(path, file), owner, -1);
  }
}
