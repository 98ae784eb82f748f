import { Injectable } from '@nestjs/common';
import { Refusal } from '#seal';
import { log } from '#service';
import { InlineSequences } from '../sequences/inline-sequences.ts';
import { Approvals } from '../approvals/approvals.ts';
import { InputFirewall } from '../judges/input-firewall.ts';
import { RateLimits } from '../limits/rate-limits.ts';
import { UserMiddleware } from '../middleware/user-middleware.ts';
import { CostCaps } from '../spend/cost-caps.ts';
import { type Claim, type Claimant, type GiveBack, refusedAfterAll } from './claim.ts';
import type { Permit, Ruling } from './judgement.ts';
import type { ToolCall } from './tool-call.ts';

export const NOT_CLAIMED = new Refusal(
  'UNAVAILABLE',
  'The gateway could not finish checking this call, and nothing ran. Try again shortly.',
);

/** The checks that wait on something. A call takes all that it needs, or nothing: a refused one uses up no limit. */
@Injectable()
export class Claims {
  /** In the order in which they are asked. */
  readonly #claimants: Claimant[];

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
    this.#claimants = [rateLimits, judges, middleware, costCaps, sequences, approvals];
  }

  areNeededBy(permit: Permit): boolean {
    return this.#claimants.some((claimant) => claimant.appliesTo(permit));
  }

  async take(call: ToolCall, permit: Permit): Promise<Ruling> {
    const taken: GiveBack[] = [];
    const giveBack = () => Promise.all(taken.splice(0).map((give) => give().catch(noteLeak)));
    for (const claimant of this.#claimants) {
      if (!claimant.appliesTo(permit)) continue;
      const claim = await claimant.claim(call, permit).catch((err: unknown) => failed(permit, err));
      if (claim.giveBack) taken.push(claim.giveBack);
      if (claim.ruling.refusal) {
        await giveBack();
        return claim.ruling;
      }
      permit = claim.ruling;
    }
    permit.giveBack = giveBack;
    return permit;
  }
}

function failed(permit: Permit, err: unknown): Claim {
  log.warn({ err }, 'could not claim for a call');
  return { ruling: refusedAfterAll(permit, NOT_CLAIMED) };
}

function noteLeak(err: unknown): void {
  log.warn({ err }, 'could not give back a claim of a call that did not run');
}
