import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { issuerSchema, TrustedIssuers } from '#auth';
import { loadConfig } from '#config';
import { tempFolder, writeConfig } from '../../support/folders.ts';
import { startIssuer } from '../../support/issuer.ts';

let idp;
beforeEach(async () => (idp = await startIssuer()));
afterEach(() => idp.stop());

const good = { sub: 'agent', aud: 'callward' };
const now = () => Math.floor(Date.now() / 1000);
const trust = (fields, folder) =>
  new TrustedIssuers([issuerSchema(folder).parse({ issuer: idp.url, audience: 'callward', ...fields })]);
const verify = async (claims, issuers = trust()) => issuers.verify(await idp.sign({ ...good, ...claims }));

test('keys are found by discovery of either kind, by address, or in a file', async () => {
  const folder = tempFolder();
  const spiffeBundle = { keys: idp.jwks.keys.map((key) => ({ ...key, use: 'jwt-svid' })) };
  writeFileSync(join(folder, 'keys.json'), JSON.stringify(spiffeBundle));
  const tenant = `${idp.url}/tenant`;
  idp.documents.set('/.well-known/oauth-authorization-server/tenant', {
    issuer: tenant,
    jwks_uri: `${idp.url}/keys`,
  });
  const answers = [
    await verify({ aud: ['other', 'callward'] }),
    await verify({ iss: tenant }, trust({ issuer: tenant })),
    await verify({ iss: 'k8s' }, trust({ issuer: 'k8s', jwks_uri: `${idp.url}/keys` })),
    await verify({}, trust({ jwks_file: 'keys.json' }, folder)),
  ];
  expect(answers).toMatchObject(answers.map(() => ({ claims: { sub: 'agent' } })));
});

test.each([
  ['another audience', { aud: 'other' }, 'invalid'],
  ['no audience', { aud: undefined }, 'invalid'],
  ['another issuer', { iss: 'other' }, 'invalid'],
  ['no subject', { sub: undefined }, 'invalid'],
  ['no end', { exp: undefined }, 'invalid'],
  ['a start in the future', { nbf: now() + 600 }, 'invalid'],
  ['an end in the past', { exp: now() - 60 }, 'expired'],
])('a token with %s is refused', async (_, claims, kind) => {
  expect(await verify(claims)).toMatchObject({ kind });
});

test("only the issuer's own key signs for it", async () => {
  const claims = { ...good, iss: idp.url, exp: now() + 60 };
  const forged = [
    await idp.sign(claims, (await generateKeyPair('ES256')).privateKey),
    new UnsecuredJWT(claims).encode(),
    await new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256', kid: 'one' })
      .sign(Buffer.from(JSON.stringify(idp.jwks.keys[0]))),
    'not a token',
  ];
  for (const token of forged) expect(await trust().verify(token)).toMatchObject({ kind: 'invalid' });
});

test('keys that were read outlast their issuer, and keys that cannot be read blame no token', async () => {
  const issuers = trust();
  await verify({}, issuers);
  idp.documents.set('/.well-known/openid-configuration', { issuer: 'other', jwks_uri: `${idp.url}/keys` });
  expect(await verify({})).toMatchObject({ kind: 'unavailable' });
  idp.documents.clear();
  expect(await verify({}, issuers)).toMatchObject({ claims: good });
});

test.each([
  [{ issuer: 'http://idp.example' }, 'must be an https URL'],
  [{ issuer: 'http://127.0.0.1.example' }, 'must be an https URL'],
  [{ jwks_uri: 'http://idp.example/keys' }, 'must be an https URL'],
  [{ jwks_uri: 'https://idp.example/keys', jwks_file: 'keys.json' }, 'not both'],
  [{ subjects: { 'repo:acme*': ['agent'] } }, 'must be a whole subject'],
])('the config refuses an issuer with %j', (fields, message) => {
  const issuer = { issuer: 'https://idp.example', audience: 'callward', subjects: {}, ...fields };
  expect(() => loadConfig(writeConfig({ attestation: { issuers: [issuer] } }), ['attestation'])).toThrow(
    message,
  );
});

test("an issuer's audience serves one purpose, so an agent's token is never an operator's", () => {
  const issuer = { issuer: 'https://idp.example', audience: 'callward' };
  const oidc = [{ ...issuer, operators: [{ claims: { admin: true }, role: 'admin' }] }];
  const file = writeConfig({ oidc, attestation: { issuers: [{ ...issuer, subjects: {} }] } });
  expect(() => loadConfig(file, ['oidc', 'attestation'])).toThrow('an audience of its own');
});
