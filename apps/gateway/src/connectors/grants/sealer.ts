import { EncryptJWT, jwtDecrypt } from 'jose';
import { splitKeys } from '#audit';

/** Encrypts values under the grant key. A value opens only for the `purpose` that it was sealed for. */
export class Sealer {
  readonly #keys: Buffer[];

  /** The first of `keys` seals, and each opens. */
  constructor(keys: string | undefined) {
    this.#keys = splitKeys(keys).map((key) => Buffer.from(key, 'hex'));
  }

  async seal(purpose: string, value: object, seconds?: number): Promise<string> {
    const [key] = this.#keys;
    if (!key) throw new Error('CALLWARD_GRANT_KEY is not set');
    const jwt = new EncryptJWT({ value })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setAudience(purpose);
    return (seconds ? jwt.setExpirationTime(`${seconds}s`) : jwt).encrypt(key);
  }

  async open<T>(purpose: string, sealed: string): Promise<T | undefined> {
    const options = { audience: purpose, keyManagementAlgorithms: ['dir'] };
    for (const key of this.#keys) {
      const opened = await jwtDecrypt<{ value: T }>(sealed, key, options).catch(() => undefined);
      if (opened) return opened.payload.value;
    }
    return undefined;
  }
}
