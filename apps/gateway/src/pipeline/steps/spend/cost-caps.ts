import { Injectable } from '@nestjs/common';
import { pastCap } from '#policy';
import { Refusal } from '#refusal';
import { type Claim, type ClaimStep, refusePermit } from '../../claim.ts';
import type { Permit } from '../../call-evaluator.ts';
import type { ToolCall } from '../../tool-call.ts';
import { Spend } from './spend.ts';

export const OVER_CAP = new Refusal(
  'COST_CAP_EXCEEDED',
  'This call would take the session past its cost cap, and did not run. Stop, and tell your user.',
);

/** Charges a call's price. That happens with no cap too, since a cap on another tool counts it. */
@Injectable()
export class CostCaps implements ClaimStep {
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
    if (!charge) return { authorization: refusePermit(permit, OVER_CAP, cap && pastCap(cap)) };

    const rollBack = () => charge.settle(0);
    if (!cap || charge.total <= cap.microcents) return { authorization: permit, rollBack };
    // Only a cap in shadow mode can have been passed.
    return { authorization: { ...permit, decision: { ...permit.decision, ...pastCap(cap) } }, rollBack };
  }
}
