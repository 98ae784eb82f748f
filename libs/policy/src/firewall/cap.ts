import { Refusal } from '#refusal';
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
