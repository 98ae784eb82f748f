import type { Decision } from '#policy';
import type { Refusal } from '#refusal';
import type { Permit, Refused, Authorization } from './call-evaluator.ts';
import type { ToolCall } from './tool-call.ts';

/** Returns what a call took, because the call will not run. If that fails the claim leaks, which grants nothing. */
export type Rollback = () => Promise<unknown>;

export interface Claim {
  /** The permit as it was, the permit amended, or a refusal. */
  authorization: Authorization;
  rollBack?: Rollback;
}

/** A step that takes something that all replicas share, such as a slot of a rate limit. */
export interface ClaimStep {
  /** Asked for every permitted call, so it must be quick. */
  appliesTo(permit: Permit): boolean;
  /** May throw: the call is then refused as unavailable. */
  claim(call: ToolCall, permit: Permit): Promise<Claim>;
}

/** Its event names the rule in `by`, if any, and not the one that had let the call through. */
export function refusePermit(
  { skill, effectivePolicy, decision }: Permit,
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
