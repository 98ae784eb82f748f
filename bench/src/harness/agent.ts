import sodium from 'sodium-native';
import { type Credentials, type Launcher, openBearerSession, openSession } from '#client';
import { type JsonObject, stringifyJson } from '#json';
import { canonicalJson, canonicalMessage, PROTOCOL } from '#seal';
import { post, type Shot } from './load.ts';
import { nextNote } from './notes.ts';

export async function openAgent(launcher: Launcher, context: string) {
  return agentOf(await openSession(launcher, { context }));
}

/** A session that signs its envelopes ahead of the clock, with libsodium, since there are so many. */
export function agentOf({ securityToken, privateKey }: Credentials) {
  const [publicKey, secretKey] = [Buffer.alloc(32), Buffer.alloc(64)];
  sodium.crypto_sign_seed_keypair(publicKey, secretKey, Buffer.from(privateKey, 'base64'));
  let signed = 0;

  function sign(path: string, method: string, params: JsonObject): Buffer {
    const payload = { jsonrpc: '2.0', id: ++signed, method, params };
    const time = new Date();
    const message = canonicalMessage(
      canonicalJson(payload),
      securityToken,
      Math.floor(time.getTime() / 1000),
    );
    const signature = Buffer.alloc(64);
    sodium.crypto_sign_detached(signature, Buffer.from(message), secretKey);
    const envelope = {
      protocol: PROTOCOL,
      security_token: securityToken,
      signature: signature.toString('base64'),
      timestamp: time.toISOString(),
      payload,
    };
    return post(path, stringifyJson(envelope));
  }

  return {
    publicKey: publicKey.toString('base64'),
    sign,
    shots: (calls: number, name: string, textBytes: number): Shot[] =>
      Array.from({ length: calls }, () => {
        const { args, expected } = nextNote(textBytes);
        return { request: sign('/v1/invoke', 'tools/call', { name, arguments: args }), expected };
      }),
  };
}

/** Opens a bearer session, and answers with the header that names it. */
export async function bearerHeader(launcher: Launcher, context: string) {
  const { bearerToken } = await openBearerSession(launcher, { context });
  return { authorization: `Bearer ${bearerToken}` };
}
