import { refuseDecision } from '../../../apps/control/src/approvals/may-decide.ts';
import { AccessTokenReader } from '../../../apps/gateway/src/identity/access-token.ts';
import { startIssuer } from '../../support/issuer.ts';

const ADA = '6f1c2b0e-3d4a-4c5b-9e6f-7a8b9c0d1e2f';
const BEN = '0a9b8c7d-6e5f-4a3b-8c2d-1e0f9a8b7c6d';

const operator = (oid) => ({
  id: 'oidc:1',
  name: 'console-sub',
  person: { issuer: 'https://id.example', sub: 'console-sub', claims: { sub: 'console-sub', oid } },
});

describe('where each application has its own sub for a person', () => {
  test.each([
    ['the requester may not approve', ADA, { oid: ADA }, 'approve', true],
    ['the requester may reject', ADA, { oid: ADA }, 'reject', false],
    [
      'the requester may approve if the rule says so',
      ADA,
      { oid: ADA, approvers: 'requester' },
      'approve',
      false,
    ],
    ['somebody else may approve', BEN, { oid: ADA }, 'approve', false],
    ['two people without an oid are not the same', undefined, {}, 'approve', false],
  ])('%s', (_, oid, call, decision, isRefused) => {
    const refusal = refuseDecision(operator(oid), { sub: 'gateway-sub', ...call }, decision, true);
    expect(refusal !== undefined).toBe(isRefused);
  });

  test('the gateway takes the oid from the access token', async () => {
    const issuer = await startIssuer();
    try {
      const entry = {
        issuer: issuer.url,
        audience: 'gateway',
        name_claim: 'sub',
        contexts: [{ context: 'staff', claims: {} }],
      };
      const reader = new AccessTokenReader({ issuers: [entry] });
      const read = async (oid) => reader.read(await issuer.sign({ aud: 'gateway', sub: 'gateway-sub', oid }));
      expect(await read(ADA)).toMatchObject({ person: { oid: ADA } });
      expect(await read(['not an id'])).toMatchObject({ person: { sub: 'gateway-sub', oid: undefined } });
    } finally {
      issuer.stop();
    }
  });
});
