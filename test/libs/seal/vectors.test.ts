import { signEnvelope } from '#client';
import { parseJson } from '#json';
import { Refusal } from '#refusal';
import { canonicalJson, canonicalMessage } from '#seal';
import { verifySignature } from '../../../apps/gateway/src/identity/signature.ts';
import { seal } from '../../support/vectors.ts';

const { security_token, timestamp } = seal;

describe.each(seal.vectors)('$name', ({ payload, canonical, signature }) => {
  test('has its canonical message', () => {
    expect(canonicalMessage(canonicalJson(parseJson(payload)), security_token, timestamp)).toBe(canonical);
  });

  test('gets its signature from the client', async () => {
    const credentials = { securityToken: security_token, privateKey: seal.private_key };
    const envelope = await signEnvelope(credentials, parseJson(payload), new Date(timestamp * 1000));
    expect(JSON.parse(envelope).signature).toBe(signature);
  });

  test('verifies in the gateway', () => {
    const envelope = { security_token, timestamp, signature, payload: parseJson(payload) };
    expect(verifySignature('session', envelope, seal.public_key)).not.toBeInstanceOf(Refusal);
  });
});
