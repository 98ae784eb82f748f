import { hash } from 'node:crypto';
import sodium from 'sodium-native';
import { Refusal } from '#refusal';
import { canonicalJson, canonicalMessage, type Envelope } from '#seal';

const SIGNATURE = /^[A-Za-z0-9+/]{86}(==)?$/;
const NOT_A_SIGNATURE = new Refusal('INVALID_SIGNATURE', 'The signature must be 64 bytes in base64.');
const DOES_NOT_HOLD = new Refusal(
  'SIGNATURE_VERIFICATION_FAILED',
  "The signature does not hold. Sign the canonical message with the session's private key.",
);

export interface Digests {
  /** The same for every spelling of one signed envelope, which is what makes a replay known. */
  message: string;
  payload: string;
}

/** Checks 6 and 7: rebuilds the canonical message, and verifies the envelope's signature over it. */
export function verifySignature(envelope: Envelope, publicKey: string): Digests | Refusal {
  if (!SIGNATURE.test(envelope.signature)) return NOT_A_SIGNATURE;
  const payload = canonicalJson(envelope.payload);
  const digests = digestsIfSigned(envelope, payload, publicKey);
  if (digests) return digests;
  const asJavaScriptSorts = canonicalJson(envelope.payload, 'utf-16');
  if (asJavaScriptSorts === payload) return DOES_NOT_HOLD;
  return digestsIfSigned(envelope, asJavaScriptSorts, publicKey) ?? DOES_NOT_HOLD;
}

function digestsIfSigned(envelope: Envelope, payload: string, publicKey: string): Digests | undefined {
  const message = Buffer.from(canonicalMessage(payload, envelope.security_token, envelope.timestamp));
  const signature = Buffer.from(envelope.signature, 'base64');
  if (!sodium.crypto_sign_verify_detached(signature, message, Buffer.from(publicKey, 'base64')))
    return undefined;
  return { message: hash('sha256', message, 'base64url'), payload: hash('sha256', payload) };
}
