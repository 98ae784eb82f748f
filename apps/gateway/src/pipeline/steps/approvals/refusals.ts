import { Refusal, tooOften } from '#refusal';
import type { Hold } from '#state';

export function heldFor({ id, expires_at }: Hold): Refusal {
  return new Refusal(
    'APPROVAL_PENDING',
    `This call needs a person's approval (${id}), and has not run. Send the very same call again once they have given it.`,
    { approval_id: id, expires_at: new Date(expires_at).toISOString() },
  );
}

export function rejected({ id, reason }: Hold): Refusal {
  const why = reason ? ` Their reason: ${reason}` : '';
  return new Refusal('FIREWALL_BLOCKED', `A person rejected this call. Do not send it again.${why}`, {
    approval_id: id,
  });
}

export const EXPIRED = new Refusal(
  'FIREWALL_BLOCKED',
  'The approval that this call waited for has expired or was used by another, and this call did not run.',
);

export const TOO_MANY = tooOften('Too many calls of this session are waiting for approval.', 60);
