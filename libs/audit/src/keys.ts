import sodium from 'sodium-native';

/** Every key of the trail, secret or public, is 32 bytes in hex. */
export const isKey = (text: string) => /^[0-9a-f]{64}$/.test(text);

/** The keys in a variable or a file, between commas or white space. */
export const splitKeys = (text = '') => text.split(/[\s,]+/).filter(Boolean);

/** The audit writer's Ed25519 key. */
export class SigningKey {
  readonly publicKey: string;
  readonly #secret = Buffer.alloc(sodium.crypto_sign_SECRETKEYBYTES);

  constructor(seed: string) {
    const publicKey = Buffer.alloc(sodium.crypto_sign_PUBLICKEYBYTES);
    sodium.crypto_sign_seed_keypair(publicKey, this.#secret, Buffer.from(seed, 'hex'));
    this.publicKey = publicKey.toString('hex');
  }

  sign(message: string): Buffer {
    const signature = Buffer.alloc(sodium.crypto_sign_BYTES);
    sodium.crypto_sign_detached(signature, Buffer.from(message), this.#secret);
    return signature;
  }
}

export function isValidSignature(signature: Buffer, message: string, publicKey: Buffer): boolean {
  return (
    signature.length === sodium.crypto_sign_BYTES &&
    publicKey.length === sodium.crypto_sign_PUBLICKEYBYTES &&
    sodium.crypto_sign_verify_detached(signature, Buffer.from(message), publicKey)
  );
}
