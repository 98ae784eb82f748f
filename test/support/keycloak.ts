import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { pickPort } from '../../apps/cli/src/processes/ports.ts';
import { tempFolder } from './folders.ts';
import { startProgram } from './programs.ts';

const tools = resolve('.ci/tools');
const PASSWORD = 'correct horse';
const SECRET = 'client-secret';

const audience = (name) => ({
  name: `audience ${name}`,
  protocol: 'openid-connect',
  protocolMapper: 'oidc-audience-mapper',
  config: { 'included.client.audience': name, 'access.token.claim': 'true' },
});
const groups = {
  name: 'groups',
  protocol: 'openid-connect',
  protocolMapper: 'oidc-group-membership-mapper',
  config: {
    'claim.name': 'groups',
    'full.path': 'false',
    'access.token.claim': 'true',
    'id.token.claim': 'true',
  },
};
const client = (clientId, more) => ({
  clientId,
  directAccessGrantsEnabled: true,
  // Keycloak takes any port for a loopback address that names none.
  redirectUris: ['http://127.0.0.1/*'],
  webOrigins: ['*'],
  ...more,
});
const person = (username, memberOf) => ({
  username,
  email: `${username}@example.com`,
  emailVerified: true,
  firstName: 'Test',
  lastName: username,
  enabled: true,
  groups: memberOf,
  realmRoles: ['offline_access'],
  credentials: [{ type: 'password', value: PASSWORD }],
});

const REALM = {
  enabled: true,
  // A refresh token works once.
  revokeRefreshToken: true,
  passwordPolicy: 'hashAlgorithm(pbkdf2-sha256) and hashIterations(1000)',
  groups: [{ name: 'engineering' }, { name: 'finance' }],
  users: [person('first', ['engineering']), person('second', ['engineering', 'finance'])],
  clients: [
    client('callward-cli', {
      publicClient: true,
      attributes: { 'oauth2.device.authorization.grant.enabled': 'true' },
      protocolMappers: [audience('callward'), groups],
    }),
    client('callward-console', { publicClient: true, protocolMappers: [groups] }),
    // The gateway: it may exchange a token that is addressed to it for one addressed to `upstream`.
    client('callward', {
      secret: SECRET,
      serviceAccountsEnabled: true,
      attributes: { 'standard.token.exchange.enabled': 'true' },
      protocolMappers: [audience('upstream'), groups],
    }),
    client('upstream', { secret: SECRET, protocolMappers: [audience('upstream')] }),
  ],
};

/** The Keycloak that .ci/install-tools installs, or one that runs at CALLWARD_TEST_KEYCLOAK with admin/admin. */
async function startServer() {
  const running = process.env.CALLWARD_TEST_KEYCLOAK;
  if (running) return { url: running, remove: async () => {} };
  const port = await pickPort('127.0.0.1');
  const url = `http://127.0.0.1:${port}`;
  const listen = [
    '--http-enabled=true',
    '--hostname-strict=false',
    '--http-host=127.0.0.1',
    `--http-port=${port}`,
  ];
  const server = await startProgram(join(tools, 'keycloak/bin/kc.sh'), {
    args: ['start', '--optimized', '--cache=local', ...listen],
    env: {
      PATH: process.env.PATH,
      JAVA_HOME: join(tools, 'java/lib/jvm'),
      JAVA_OPTS: '-Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1',
      // Otherwise it looks for SSSD on the machine's own bus.
      DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(tempFolder(), 'none')}`,
      KC_BOOTSTRAP_ADMIN_USERNAME: 'admin',
      KC_BOOTSTRAP_ADMIN_PASSWORD: 'admin',
    },
    ready: () => passwordGrant(`${url}/realms/master`, 'admin-cli', 'admin', 'admin'),
    pauseMs: 500,
  });
  return { ...server, url };
}

async function passwordGrant(issuer, client_id, username, password) {
  const body = new URLSearchParams({
    grant_type: 'password',
    scope: 'openid',
    client_id,
    username,
    password,
  });
  const response = await fetch(`${issuer}/protocol/openid-connect/token`, { method: 'POST', body });
  if (!response.ok) throw new Error(`Keycloak answered ${response.status}: ${await response.text()}`);
  return (await response.json()).access_token;
}

/** A real Keycloak with a new realm, in which the people are `first` and `second`. */
export async function startKeycloak() {
  const server = await startServer();
  const { url } = server;
  const realm = randomUUID();
  const issuer = `${url}/realms/${realm}`;
  const ask = async (method, path, body) => {
    const token = await passwordGrant(`${url}/realms/master`, 'admin-cli', 'admin', 'admin');
    const response = await fetch(`${url}/admin/realms${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Keycloak answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  };
  await ask('POST', '', { realm, ...REALM });
  return {
    issuer,
    tokenUrl: `${issuer}/protocol/openid-connect/token`,
    /** Of the clients `callward` and `upstream`. */
    clientSecret: SECRET,
    /** An access token without a browser. That of `callward-cli` has the audience `callward`. */
    tokenOf: (username, clientId = 'callward-cli') => passwordGrant(issuer, clientId, username, PASSWORD),
    /** The realm's admin API, as in `admin('POST', '/clients', {...})`. */
    admin: (method, path, body?) => ask(method, `/${realm}${path}`, body),
    /** Fills in Keycloak's sign-in page. */
    async signIn(page, username) {
      await page.fill('#username', username);
      await page.fill('#password', PASSWORD);
      await page.click('#kc-login');
    },
    stop: () => server.remove(),
  };
}
