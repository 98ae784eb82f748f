import { Injectable } from '@nestjs/common';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { InlineSequences } from './steps/sequences/inline-sequences.ts';
import { Approvals } from './steps/approvals/approvals.ts';
import { InputFirewall } from './steps/judges/input-firewall.ts';
import { RateLimits } from './steps/limits/rate-limits.ts';
import { UserMiddleware } from './steps/middleware/user-middleware.ts';
import { CostCaps } from './steps/spend/cost-caps.ts';
import { type Claim, type ClaimStep, type Rollback, refusePermit } from './claim.ts';
import type { Permit, Authorization } from './call-evaluator.ts';
import type { ToolCall } from './tool-call.ts';

export const NOT_CLAIMED = new Refusal(
  'UNAVAILABLE',
  'The gateway could not finish checking this call, and nothing ran. Try again shortly.',
);

/** The checks that wait on something. A call takes all that it needs, or nothing: a refused one uses up no limit. */
@Injectable()
export class Claims {
  /** In the order in which they are asked. */
  readonly #steps: ClaimStep[];

  // A judge costs money, so the rate limit comes before it. An approval comes last, since the end of a chain may be
  // a hold, and nobody should be asked about a call that could not run.
  constructor(
    rateLimits: RateLimits,
    judges: InputFirewall,
    middleware: UserMiddleware,
    costCaps: CostCaps,
    sequences: InlineSequences,
    approvals: Approvals,
  ) {
    this.#steps = [rateLimits, judges, middleware, costCaps, sequences, approvals];
  }

  areNeededBy(permit: Permit): boolean {
    return this.#steps.some((step) => step.appliesTo(permit));
  }

  async take(call: ToolCall, permit: Permit): Promise<Authorization> {
    const taken: Rollback[] = [];
    const rollBack = () => Promise.all(taken.splice(0).map((give) => give().catch(noteLeak)));
    for (const step of this.#steps) {
      if (!step.appliesTo(permit)) continue;
      const claim = await step.claim(call, permit).catch((err: unknown) => failed(permit, err));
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
}

function failed(permit: Permit, err: unknown): Claim {
  log.warn({ err }, 'could not claim for a call');
  return { authorization: refusePermit(permit, NOT_CLAIMED) };
}

function noteLeak(err: unknown): void {
  log.warn({ err }, 'could not give back a claim of a call that did not run');
}
