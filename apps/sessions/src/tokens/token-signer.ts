import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { calculateJwkThumbprint, type CryptoKey, exportJWK, generateKeyPair, SignJWT } from 'jose';
import { Outbox } from '#outbox';
import { type Claims, TOKEN_LIFE_SECONDS } from '#seal';
import { Problem, untilDone } from '#service';

const ALGORITHM = 'EdDSA';
const SIGNS_FOR_MS = 24 * 3_600_000;

interface SigningKey {
  privateKey: CryptoKey;
  kid: string;
  signsUntil: number;
}

/**
 * Signs security tokens with a key that exists only in this process's memory: there is no key to store, share
 * or steal from a backup. Its public half stays published until the last token that it signed has expired.
 */
@Injectable()
export class TokenSigner implements OnApplicationBootstrap {
  #key?: SigningKey;
  #rotating?: Promise<SigningKey>;

  constructor(private readonly outbox: Outbox) {}

  async onApplicationBootstrap(): Promise<void> {
    await untilDone('publishing the token key', () => this.#currentKey());
  }

  async sign(claims: Claims): Promise<string> {
    const { privateKey, kid } = await this.#currentKey();
    return new SignJWT(claims).setProtectedHeader({ alg: ALGORITHM, typ: 'JWT', kid }).sign(privateKey);
  }

  async #currentKey(): Promise<SigningKey> {
    if (this.#key && Date.now() < this.#key.signsUntil) return this.#key;
    this.#rotating ??= this.#publishNewKey().finally(() => (this.#rotating = undefined));
    return (this.#key = await this.#rotating);
  }

  async #publishNewKey(): Promise<SigningKey> {
    const { privateKey, publicKey } = await generateKeyPair(ALGORITHM);
    const jwk = await exportJWK(publicKey);
    const kid = await calculateJwkThumbprint(jwk);
    const signsUntil = Date.now() + SIGNS_FOR_MS;
    const expires_at = signsUntil + TOKEN_LIFE_SECONDS * 1000;
    const value = { jwk: { ...jwk, kid, alg: ALGORITHM, use: 'sig' }, expires_at };
    const published = await this.outbox.write(async (change) => {
      change.stage({ kind: 'token_key', id: kid, value }, new Date(expires_at));
    });
    if (published instanceof Problem) throw new Error(published.detail);
    return { privateKey, kid, signsUntil };
  }
}
