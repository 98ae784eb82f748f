import { Injectable } from '@nestjs/common';
import { pastCap } from '#policy';
import { Refusal } from '#refusal';
import { type Claim, type ClaimStep, refusePermit } from '../../claim.ts';
import { enforcedCap } from '../../covers.ts';
import { costOf, type ModelCall, type ModelPermit } from '../../model-call.ts';
import { OVER_CAP } from './cost-caps.ts';
import { Spend } from './spend.ts';

const NO_PRICE = new Refusal(
  'COST_CAP_EXCEEDED',
  'This session has a cost cap, and the model has no price. Use one that has, or tell your user.',
);

/** Charges an estimate for a model request. The pipeline settles it when the reply ends. */
@Injectable()
export class ModelCosts implements ClaimStep<ModelCall, ModelPermit> {
  constructor(private readonly spend: Spend) {}

  appliesTo({ decision }: ModelPermit, { cost }: ModelCall): boolean {
    return cost !== undefined && (cost.price !== undefined || decision.cap !== undefined);
  }

  async claim({ caller, cost }: ModelCall, permit: ModelPermit): Promise<Claim<ModelPermit>> {
    const { cap } = permit.decision;
    const microcents = costOf(cost?.price, { input: cost?.inputTokens ?? 0, output: 0 });
    const charge =
      cost?.price && (await this.spend.claim(caller.session, microcents, enforcedCap(permit.decision)));
    if (!charge && cap?.enforced)
      return { authorization: refusePermit(permit, cost?.price ? OVER_CAP : NO_PRICE, pastCap(cap)) };
    const isOver = cap && (!charge || charge.total > cap.microcents);
    const decision = isOver ? { ...permit.decision, ...pastCap(cap) } : permit.decision;
    return {
      authorization: { ...permit, decision, microcents, charge, price: cost?.price },
      rollBack: charge && (() => charge.settle(0)),
    };
  }
}
