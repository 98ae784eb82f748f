import type { Step } from '#bus';
import type { Hold } from './hold.ts';

export const MAX_PENDING = 100;

/** A session's holds are one NATS message, which may have 1 MiB. */
const MAX_BYTES = 900_000;

export type HoldOutcome =
  | { is: 'opened' | 'pending' | 'granted' | 'rejected'; hold: Hold }
  | { is: 'none' | 'too_many' };

/** Uses up the approval of this very call, or returns its state. If it has none, opens `fresh`. */
export function claimHold(digest: string, now: number, fresh?: () => Hold): Step<Hold[], HoldOutcome> {
  return (holds) => {
    const hold =
      holds.findLast((one) => one.digest === digest && isInForce(one, now) && one.state === 'approved') ??
      holds.findLast((one) => one.digest === digest && isInForce(one, now));
    if (hold?.state === 'approved')
      return [withState(holds, hold.id, 'approved', 'used'), { is: 'granted', hold }];
    if (hold) return [holds, { is: hold.state === 'rejected' ? 'rejected' : 'pending', hold }];
    if (!fresh) return [holds, { is: 'none' }];

    // A pending one stays past its deadline, until `control` has recorded that it expired.
    const kept = holds.filter(({ state, expires_at }) => state === 'pending' || now < expires_at);
    if (kept.filter(({ state }) => state === 'pending').length >= MAX_PENDING)
      return [holds, { is: 'too_many' }];
    const opened = fresh();
    const next = [...kept, opened];
    return Buffer.byteLength(JSON.stringify(next)) > MAX_BYTES
      ? [holds, { is: 'too_many' }]
      : [next, { is: 'opened', hold: opened }];
  };
}

/** For a call that was granted and then did not run. */
export function returnHold(id: string): Step<Hold[], void> {
  return (holds) => [withState(holds, id, 'used', 'approved'), undefined];
}

/** Only the first outcome counts, so that a repeated decision cannot renew a used approval. */
export function endHold(
  id: string,
  state: 'approved' | 'rejected' | 'expired',
  reason?: string,
): Step<Hold[], void> {
  return (holds) => [withState(holds, id, 'pending', state, reason), undefined];
}

function isInForce({ state, expires_at }: Hold, now: number): boolean {
  return now < expires_at && state !== 'used' && state !== 'expired';
}

function withState(
  holds: Hold[],
  id: string,
  from: Hold['state'],
  state: Hold['state'],
  reason?: string,
): Hold[] {
  const at = holds.findIndex((hold) => hold.id === id && hold.state === from);
  const hold = holds[at];
  return hold ? holds.with(at, { ...hold, state, reason, review: undefined }) : holds;
}
