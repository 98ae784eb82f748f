import { Injectable } from '@nestjs/common';
import { compactVerify, decodeJwt, decodeProtectedHeader } from 'jose';
import { LRUCache } from 'lru-cache';
import { type Claims, claimsSchema, Refusal, TOKEN_ALGORITHMS } from '#seal';
import type { GatewayView } from '../state/gateway-view.ts';

const MAX_TOKEN_LENGTH = 8192;
const UNREADABLE = new Refusal(
  'TOKEN_VERIFICATION_FAILED',
  'The security token cannot be read. Send the one that the session was opened with.',
);
const NOT_OURS = new Refusal(
  'TOKEN_VERIFICATION_FAILED',
  'The security token was not signed by this gateway.',
);

interface Token {
  claims: Claims;
  kid: string;
}

/** Checks 2 and 3: a token has its claims, and we signed it. It may still have expired. */
@Injectable()
export class TokenVerifier {
  readonly #verified = new LRUCache<string, Token>({ max: 100_000 });

  /** Answers at once for a token that it has verified before. */
  verify(text: string, { tokenKeys }: GatewayView): Claims | Refusal | Promise<Claims | Refusal> {
    const token = this.#verified.get(text);
    return token && tokenKeys.has(token.kid) ? token.claims : this.#verifyAnew(text, tokenKeys);
  }

  async #verifyAnew(text: string, keys: GatewayView['tokenKeys']): Promise<Claims | Refusal> {
    const token = decode(text);
    if (!token) return UNREADABLE;
    const jwk = keys.get(token.kid)?.jwk;
    if (!jwk) return NOT_OURS;
    try {
      // The key says which algorithm it is for; the token's own word for that is never trusted.
      await compactVerify(text, jwk, { algorithms: TOKEN_ALGORITHMS.filter((alg) => alg === jwk.alg) });
    } catch {
      return NOT_OURS;
    }
    this.#verified.set(text, token);
    return token.claims;
  }
}

function decode(text: string): Token | undefined {
  if (text.length > MAX_TOKEN_LENGTH) return undefined;
  try {
    return { claims: claimsSchema.parse(decodeJwt(text)), kid: decodeProtectedHeader(text).kid ?? '' };
  } catch {
    return undefined;
  }
}
