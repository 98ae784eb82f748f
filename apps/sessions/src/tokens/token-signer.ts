import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { calculateJwkThumbprint, exportJWK, generateKeyPair, SignJWT } from 'jose';
import type { Config } from '#config';
import { Problem, untilDone } from '#runtime';
import type { Claims } from '#seal';
import type { TokenKeyEntry } from '#state';
import { type Change, Outbox } from '#store';
import { SessionsSettings } from '../settings.ts';

/** A request may have taken the old key just before its successor was published. */
const HANDOVER_MS = 60_000;

interface SigningKey {
  jwk: TokenKeyEntry['jwk'];
  signsUntil: number;
  /** The longest that a token of this key lives. */
  tokenSeconds: number;
  sign(claims: Claims): Promise<string>;
}

/**
 * Signs security tokens with a key that exists only in this process's memory: there is no key to store, share
 * or steal from a backup. Its public half stays published until the last token that it signed has expired.
 */
@Injectable()
export class TokenSigner implements OnApplicationBootstrap {
  #key?: SigningKey;
  #rotating?: Promise<SigningKey>;

  constructor(
    private readonly outbox: Outbox,
    private readonly settings: SessionsSettings,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await untilDone('publishing the token key', () => this.currentKey());
  }

  async currentKey(): Promise<SigningKey> {
    if (this.#key && Date.now() < this.#key.signsUntil) return this.#key;
    return (this.#rotating ??= this.#publishNewKey().finally(() => (this.#rotating = undefined)));
  }

  /** The old key signs no more, even if its successor cannot be published yet. */
  async rotate(): Promise<void> {
    await this.#rotating?.catch(() => undefined);
    if (this.#key) this.#key.signsUntil = Date.now();
    await this.currentKey();
  }

  async #publishNewKey(): Promise<SigningKey> {
    const key = await generateKey(this.settings.current.tokens);
    const published = await this.outbox.write(async (change) => {
      if (this.#key) stageKey(change, this.#key);
      stageKey(change, key);
    });
    if (published instanceof Problem) throw new Error(published.detail);
    return (this.#key = key);
  }
}

async function generateKey({
  algorithm: alg,
  life_seconds,
  rotate_seconds,
}: Config['tokens']): Promise<SigningKey> {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  const jwk = await exportJWK(publicKey);
  const kid = await calculateJwkThumbprint(jwk);
  return {
    jwk: { ...jwk, kid, alg, use: 'sig' },
    signsUntil: Date.now() + rotate_seconds * 1000,
    tokenSeconds: life_seconds,
    sign: (claims) => new SignJWT(claims).setProtectedHeader({ alg, typ: 'JWT', kid }).sign(privateKey),
  };
}

function stageKey(change: Change, { jwk, signsUntil, tokenSeconds }: SigningKey): void {
  const expires_at = signsUntil + tokenSeconds * 1000 + HANDOVER_MS;
  change.stage({ kind: 'token_key', id: jwk.kid, value: { jwk, expires_at } }, new Date(expires_at));
}
