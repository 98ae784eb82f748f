import { Refusal } from '#refusal';
import type { SessionSpec } from '../sessions/new-session.ts';

/** The session that a proof entitles its holder to. */
export interface Entitlement {
  /** Tickets are stored with this name. */
  plan: SessionSpec;
  seconds: number;
  /** Who vouched for the holder: an operator, or an issuer. */
  actor: string;
}

/** A refusal of a workload whose proof was valid. The gateway takes `about` out, and puts it in the event. */
export function refuseProven(
  { name, message, details }: Refusal,
  { workspace, sub, context }: SessionSpec,
): Refusal {
  return new Refusal(name, message, { ...details, about: { workspace, sub, scp: context } });
}

// One answer for both causes, so that a workload cannot learn which contexts exist.
export const NO_SUCH_SCOPE = new Refusal(
  'ATTESTATION_SCOPE_NOT_FOUND',
  'There is no such security context for this workload. Ask for one that it was granted.',
);

export function notProven(message: string): Refusal {
  return new Refusal('ATTESTATION_WORKLOAD_VERIFICATION_FAILED', message);
}
