import { Injectable } from '@nestjs/common';
import { pastCap, withHint } from '#policy';
import { Refusal } from '#refusal';
import { type Claim, type ClaimStep, refusePermit } from '../../claim.ts';
import type { BasePermit, Permit } from '../../permit.ts';
import type { ToolCall } from '../../tool-call.ts';
import { enforcedCap } from '../../covers.ts';
import { type Charge, Spend } from './spend.ts';

/** Charges a call's price. That happens with no cap too, since a cap on another tool counts it. */
@Injectable()
export class CostCaps implements ClaimStep {
  constructor(private readonly spend: Spend) {}

  appliesTo({ microcents, decision }: Permit): boolean {
    return microcents > 0 || decision.cap !== undefined;
  }

  async claim({ caller }: ToolCall, permit: Permit): Promise<Claim> {
    const { microcents: price, decision } = permit;
    const amount = { least: price, wanted: price, most: price };
    return claimOf(permit, await this.spend.claim(caller.session, amount, enforcedCap(decision)));
  }
}

export function claimOf<P extends BasePermit>(permit: P, charge: Charge | Refusal): Claim<P> {
  const { cap } = permit.decision;
  if (charge instanceof Refusal) {
    const refusal = charge.name === 'COST_CAP_EXCEEDED' ? withHint(charge, cap?.rule) : charge;
    return { authorization: refusePermit(permit, refusal, cap && pastCap(cap)) };
  }
  const rollBack = () => charge.settle(0);
  if (!cap || charge.total <= cap.microcents) return { authorization: permit, rollBack };
  // Only a cap in shadow mode can have been passed.
  return { authorization: { ...permit, decision: { ...permit.decision, ...pastCap(cap) } }, rollBack };
}
