import type { Decision } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import type { BasePermit, Permit, Refused, Rollback } from './permit.ts';
import type { ToolCall } from './tool-call.ts';

const NOT_CLAIMED = new Refusal(
  'UNAVAILABLE',
  'The gateway could not finish checking this call, and nothing ran. Try again shortly.',
);

export interface Claim<P = Permit> {
  /** The permit as it was, the permit amended, or a refusal. */
  authorization: P | Refused;
  rollBack?: Rollback;
}

/** A step that has to wait, most often to take something that all replicas share, such as a slot of a rate limit. */
export interface ClaimStep<C = ToolCall, P = Permit> {
  /** Asked for every permitted call, so it must be quick. */
  appliesTo(permit: P, call: C): boolean;
  /** May throw: the call is then refused as unavailable. */
  claim(call: C, permit: P): Promise<Claim<P>>;
}

/** Runs the steps in order. If one refuses, the earlier ones are rolled back: a refused call uses up no limit. */
export async function claimAll<C, P extends BasePermit>(
  steps: ClaimStep<C, P>[],
  call: C,
  permit: P,
): Promise<P | Refused> {
  const taken: Rollback[] = [];
  const rollBack = () => Promise.all(taken.splice(0).map((give) => give().catch(noteLeak)));
  for (const step of steps) {
    if (!step.appliesTo(permit, call)) continue;
    const claim = await step.claim(call, permit).catch((err: unknown): Claim<P> => {
      log.warn({ err }, 'could not claim for a call');
      return { authorization: refusePermit(permit, NOT_CLAIMED) };
    });
    if (claim.rollBack) taken.push(claim.rollBack);
    if (claim.authorization.refusal) {
      await rollBack();
      return claim.authorization;
    }
    permit = claim.authorization;
  }
  permit.rollBack = rollBack;
  return permit;
}

export function noteLeak(err: unknown): void {
  log.warn({ err }, 'could not roll back or settle a claim');
}

/** Its event names the rule in `by`, if any, and not the one that had let the call through. */
export function refusePermit(
  { skill, effectivePolicy, decision }: BasePermit,
  refusal: Refusal,
  by: Pick<Decision, 'stage' | 'rule' | 'reason'> = {},
): Refused {
  const { stage, rule, reason } = by;
  return {
    refusal,
    skill,
    effectivePolicy,
    decision: { ...decision, verdict: 'deny', refusal, stage, rule, reason },
  };
}
