import { keygenAsync } from '@noble/ed25519';

/** An Ed25519 key pair, each half 32 raw bytes in base64. */
export interface KeyPair {
  publicKey: string;
  privateKey: string;
}

/** Make one for each session, and store it nowhere. */
export async function generateKeyPair(): Promise<KeyPair> {
  const { publicKey, secretKey } = await keygenAsync();
  return {
    publicKey: Buffer.from(publicKey).toString('base64'),
    privateKey: Buffer.from(secretKey).toString('base64'),
  };
}
