import { Injectable } from '@nestjs/common';
import { Refusal } from '#seal';
import { log } from '#service';
import { InlineSequences } from '../sequences/inline-sequences.ts';
import type { Claim, Claimant, GiveBack } from './claim.ts';
import type { Permit, Ruling } from './judgement.ts';
import type { ToolCall } from './tool-call.ts';

const NOT_CLAIMED = new Refusal(
  'UNAVAILABLE',
  "The gateway could not check this call's limits, and nothing ran. Try again shortly.",
);

/** Takes all that a call needs, or nothing: a refused call uses up no limit. */
@Injectable()
export class Claims {
  /** In the order in which they are asked. */
  readonly #claimants: Claimant[] = [
    {
      appliesTo: ({ decision: { verdict, cap, rateLimits } }) =>
        verdict === 'pending_approval' || cap !== undefined || rateLimits.length > 0,
      claim: () => Promise.reject(new Error('holds, caps and rate limits have no store')),
    },
  ];

  constructor(sequences: InlineSequences) {
    // Before approvals, since the end of a chain may be a hold.
    this.#claimants.unshift(sequences);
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
  return { ruling: { ...permit, decision: undefined, refusal: NOT_CLAIMED } };
}

function noteLeak(err: unknown): void {
  log.warn({ err }, 'could not give back a claim of a call that did not run');
}
