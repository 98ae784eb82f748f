import { Injectable } from '@nestjs/common';
import { pastCap } from '#policy';
import { Refusal } from '#seal';
import { type Claim, type Claimant, refusedAfterAll } from '../pipeline/claim.ts';
import type { Permit } from '../pipeline/judgement.ts';
import type { ToolCall } from '../pipeline/tool-call.ts';
import { Spend } from './spend.ts';

export const OVER_CAP = new Refusal(
  'COST_CAP_EXCEEDED',
  'This call would take the session past its cost cap, and did not run. Stop, and tell your user.',
);

/** Charges a call's price. That happens with no cap too, since a cap on another tool counts it. */
@Injectable()
export class CostCaps implements Claimant {
  constructor(private readonly spend: Spend) {}

  appliesTo({ microcents, decision }: Permit): boolean {
    return microcents > 0 || decision.cap !== undefined;
  }

  async claim({ caller }: ToolCall, permit: Permit): Promise<Claim> {
    const { cap } = permit.decision;
    const charge = await this.spend.claim(
      caller.session,
      permit.microcents,
      cap?.enforced ? cap.microcents : Infinity,
    );
    if (!charge) return { ruling: refusedAfterAll(permit, OVER_CAP, cap && pastCap(cap)) };

    const giveBack = () => charge.settle(0);
    if (!cap || charge.total <= cap.microcents) return { ruling: permit, giveBack };
    // Only a cap in shadow mode can have been passed.
    return { ruling: { ...permit, decision: { ...permit.decision, ...pastCap(cap) } }, giveBack };
  }
}
