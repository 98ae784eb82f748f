// Starts Keycloak once, for every test that needs a real issuer.
import { decodeJwt } from 'jose';
import { startKeycloak } from '../support/keycloak.ts';
import { describeGrants } from './keycloak/grants.ts';
import { describeSignIn } from './keycloak/sign-in.ts';

let keycloak;
beforeAll(async () => (keycloak = await startKeycloak()), 300_000);
afterAll(() => keycloak?.stop());

test("a person's token is addressed to the gateway, and names their groups", async () => {
  const { aud, email, groups } = decodeJwt(await keycloak.tokenOf('second'));
  expect([aud].flat()).toContain('callward');
  expect({ email, groups }).toEqual({ email: 'second@example.com', groups: ['engineering', 'finance'] });
});

describeSignIn(() => keycloak);
describeGrants(() => keycloak);
