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

/** What the ruling on a call becomes if it would take the session's spend past `cap`. */
export function pastCap({ rule, stage, enforced }: Cap): Omit<PolicyDecision, 'flags'> {
  const cause = `the cost cap of rule ${rule.id} would be passed`;
  return enforced
    ? { verdict: 'deny', stage, rule, reason: cause }
    : { verdict: 'audit', stage, rule, reason: `[shadow] would cap_cost: ${cause}` };
}
