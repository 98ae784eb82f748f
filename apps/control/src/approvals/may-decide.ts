import { hasClaims } from '#auth';
import type { Operator } from '#auth/operators';
import { Problem } from '#runtime';
import { oauthCallerId } from '#seal';
import type { HoldRequest } from '#state';

/** Some issuers give a person another `sub` in each application, and a launcher may name them by any of these. */
const NAME_CLAIMS = ['sub', 'oid', 'email', 'preferred_username', 'upn'];

const OWN_CALL = new Problem(
  'forbidden',
  'This call was made for you, so somebody else must approve it. A policy or rule allows it with "approvers: requester".',
);

export interface HeldCall extends Pick<HoldRequest, 'sub' | 'oid' | 'approvers'> {
  /** The id of the credential that opened its session. */
  opened_by?: string;
}

/** Why this operator may not decide a held call that way, if they may not. */
export function refuseDecision(
  operator: Operator,
  call: HeldCall,
  decision: 'approve' | 'reject',
  hasIssuer: boolean,
): Problem | undefined {
  const { approvers } = call;
  // With no issuer nobody has claims, and API keys decide.
  if (
    hasIssuer &&
    typeof approvers === 'object' &&
    !hasClaims(operator.person?.claims ?? {}, approvers.claims)
  ) {
    const wanted = JSON.stringify(approvers.claims);
    return new Problem(
      'forbidden',
      `Only a person who is signed in with the claims ${wanted} may decide this call.`,
    );
  }
  if (decision === 'approve' && approvers !== 'requester' && isRequester(operator, call)) return OWN_CALL;
  return undefined;
}

function isRequester({ id, name, person }: Operator, { sub, oid, opened_by }: HeldCall): boolean {
  if (!person) return false;
  if (opened_by === id || opened_by === oauthCallerId(person)) return true;
  if (oid !== undefined && oid === person.claims['oid']) return true;
  return [name, ...NAME_CLAIMS.map((claim) => person.claims[claim])].some(
    (known) => typeof known === 'string' && known.toLowerCase() === sub.toLowerCase(),
  );
}
