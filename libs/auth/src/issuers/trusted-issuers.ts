import { decodeJwt, errors, type JWTPayload, jwtVerify } from 'jose';
import { keysOf, KeysUnavailable } from './keys.ts';
import type { Issuer } from './schema.ts';

const MAX_TOKEN_LENGTH = 16_384;
const CLOCK_TOLERANCE_SECONDS = 5;
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [`${family}256`, `${family}384`, `${family}512`])
  .concat('EdDSA', 'Ed25519');

export interface Verified<I> {
  /** The entry of the config that vouches for the token. */
  issuer: I;
  claims: JWTPayload & { sub: string; exp: number };
}

/** `reason` completes the words "The token", and quotes nothing of it. */
export class Unverified {
  constructor(
    readonly kind: 'invalid' | 'expired' | 'unavailable',
    readonly reason: string,
  ) {}
}

const NOT_A_JWT = new Unverified('invalid', 'is not a JWT');
const NOT_TRUSTED = new Unverified('invalid', 'is not from a trusted issuer, or not for this audience');

/** Verifies other parties' JWTs: workloads' proofs, operators' sign-ins and agents' access tokens. */
export class TrustedIssuers<I extends Issuer> {
  readonly #trusted;

  constructor(issuers: readonly I[]) {
    this.#trusted = issuers.map((issuer) => ({ issuer, keys: keysOf(issuer) }));
  }

  /** The first entry with the token's issuer and audience decides. Never rejects. */
  async verify(token: string): Promise<Verified<I> | Unverified> {
    const claimed = decode(token);
    if (!claimed) return NOT_A_JWT;
    // Nothing is believed yet: these claims only choose the keys.
    const trusted = this.#trusted.find(
      ({ issuer }) => issuer.issuer === claimed.iss && [claimed.aud].flat().includes(issuer.audience),
    );
    if (!trusted) return NOT_TRUSTED;
    const { issuer, keys } = trusted;
    try {
      const { payload } = await jwtVerify<{ exp: number }>(token, keys, {
        issuer: issuer.issuer,
        audience: issuer.audience,
        algorithms: ALGORITHMS,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      const { sub } = payload;
      if (typeof sub === 'string' && sub) return { issuer, claims: { ...payload, sub } };
      return new Unverified('invalid', 'names no subject');
    } catch (error) {
      return explain(error);
    }
  }
}

function decode(token: string): JWTPayload | undefined {
  try {
    return token.length > MAX_TOKEN_LENGTH ? undefined : decodeJwt(token);
  } catch {
    return undefined;
  }
}

function explain(error: unknown): Unverified {
  if (error instanceof KeysUnavailable) {
    return new Unverified('unavailable', "cannot be checked now, as its issuer's keys cannot be read");
  }
  if (error instanceof errors.JWTExpired) return new Unverified('expired', 'has expired');
  if (error instanceof errors.JWTClaimValidationFailed) {
    return new Unverified('invalid', `has no valid "${error.claim}" claim`);
  }
  return new Unverified('invalid', 'is not signed by a key of its issuer');
}
