import { signAsync } from '@noble/ed25519';
import { stringifyJson } from '#json';
import { canonicalJson, canonicalMessage, PROTOCOL } from '#seal';
import { toJson } from './values.ts';

/** What an agent holds of its session. */
export interface Credentials {
  securityToken: string;
  privateKey: string;
}

/** The text of an envelope around one JSON-RPC request. It works once, within 30 seconds of `time`. */
export async function signEnvelope(
  { securityToken, privateKey }: Credentials,
  request: object,
  time = new Date(),
): Promise<string> {
  const payload = toJson(request);
  const message = canonicalMessage(canonicalJson(payload), securityToken, Math.floor(time.getTime() / 1000));
  const signature = await signAsync(Buffer.from(message), Buffer.from(privateKey, 'base64'));
  return stringifyJson({
    protocol: PROTOCOL,
    security_token: securityToken,
    signature: Buffer.from(signature).toString('base64'),
    timestamp: time.toISOString(),
    payload,
  });
}
