import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { compactVerify, decodeJwt, decodeProtectedHeader } from 'jose';
import { LRUCache } from 'lru-cache';
import { Refusal } from '#refusal';
import { type Claims, claimsSchema, TOKEN_ALGORITHMS } from '#seal';
import type { GatewayView } from '../state/gateway-view.ts';

const MAX_TOKEN_LENGTH = 8192;
/** Sessions that take turns would never find their token in a cache that is even one too small. */
const REMEMBERED = 250_000;
const UNREADABLE = new Refusal(
  'TOKEN_VERIFICATION_FAILED',
  'The security token cannot be read. Send the one that the session was opened with.',
);
const NOT_OURS = new Refusal(
  'TOKEN_VERIFICATION_FAILED',
  'The security token was not signed by this gateway.',
);

/** One is kept for each token in use, so it holds only what a call needs. */
export interface Token extends Omit<Claims, 'iss' | 'aud' | 'iat'> {
  kid: string;
}

/** Checks 2 and 3: a token has its claims, and we signed it. It may still have expired. */
@Injectable()
export class TokenVerifier {
  readonly #verified = new LRUCache<string, Token>({ max: REMEMBERED });

  /** Answers at once for a token that it has verified before. */
  verify(text: string, { tokenKeys }: GatewayView): Token | Refusal | Promise<Token | Refusal> {
    const digest = hash('sha256', text, 'binary');
    const token = this.#verified.get(digest);
    return token && tokenKeys.has(token.kid) ? token : this.#verifyAnew(text, digest, tokenKeys);
  }

  async #verifyAnew(text: string, digest: string, keys: GatewayView['tokenKeys']): Promise<Token | Refusal> {
    const decoded = decode(text);
    if (!decoded) return UNREADABLE;
    const jwk = keys.get(decoded.kid)?.jwk;
    if (!jwk) return NOT_OURS;
    try {
      // The key says which algorithm it is for; the token's own word for that is never trusted.
      await compactVerify(text, jwk, { algorithms: TOKEN_ALGORITHMS.filter((alg) => alg === jwk.alg) });
    } catch {
      return NOT_OURS;
    }
    const { sub, scp, wid, exec_id, tenant_id, jti, exp } = decoded.claims;
    const token = { sub, scp, wid, exec_id, tenant_id, jti, exp, kid: jwk.kid };
    this.#verified.set(digest, token);
    return token;
  }
}

function decode(text: string): { claims: Claims; kid: string } | undefined {
  if (text.length > MAX_TOKEN_LENGTH) return undefined;
  try {
    return { claims: claimsSchema.parse(decodeJwt(text)), kid: decodeProtectedHeader(text).kid ?? '' };
  } catch {
    return undefined;
  }
}
