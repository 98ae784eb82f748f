import { hash } from 'node:crypto';
import type { Config } from '#config';
import { hasClaims } from '../issuers/claims.ts';
import type { Verified } from '../issuers/trusted-issuers.ts';
import { Problem } from '#runtime';
import { textSchema } from '#store';
import type { Operator } from './operator.ts';

/** Who a verified token signs in, if the config lets them in at all. */
export function oidcOperator({ issuer, claims }: Verified<Config['oidc'][number]>): Operator | Problem {
  const grant = issuer.operators.find((entry) => hasClaims(claims, entry.claims));
  if (!grant)
    return new Problem('forbidden', 'The token is valid, but no entry of "operators" gives it a role.');
  const name = textSchema.safeParse(claims[issuer.name_claim]).data;
  if (!name) return new Problem('unauthenticated', `The token has no valid "${issuer.name_claim}" claim.`);

  const { workspace, role, scopes, contexts } = grant;
  const id = `oidc:${hash('sha256', JSON.stringify([issuer.issuer, claims.sub]))}`;
  const person = { issuer: issuer.issuer, sub: claims.sub, claims };
  return { id, name, workspace, role, scopes, contexts, is_first: false, person };
}
