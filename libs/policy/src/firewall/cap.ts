import { Refusal } from '#refusal';
import type { PolicyDecision } from './verdict.ts';
import type { RuleRef } from './rule.ts';
import type { Stage } from './schema.ts';

/** The lowest cap that matches a call. A call within it is within all the others. */
export interface Cap {
  rule: RuleRef;
  stage: Stage;
  microcents: number;
  /** False in shadow mode. */
  enforced: boolean;
}

export const OVER_CAP = new Refusal(
  'COST_CAP_EXCEEDED',
  'This call would take the session past its cost cap, and did not run. Stop, and tell your user.',
);

/** The verdict of a call that would take the session's spend past `cap`. */
export function pastCap({ rule, stage, enforced }: Cap): Omit<PolicyDecision, 'flags'> {
  const cause = `the cost cap of rule ${rule.id} would be passed`;
  return enforced
    ? { verdict: 'deny', stage, rule, reason: cause }
    : { verdict: 'audit', stage, rule, reason: `[shadow] would cap_cost: ${cause}` };
}
