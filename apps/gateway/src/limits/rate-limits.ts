import { Injectable } from '@nestjs/common';
import type { RateLimit } from '#policy';
import { tooOften } from '#seal';
import { type Claim, type Claimant, type GiveBack, refusedAfterAll } from '../pipeline/claim.ts';
import type { Permit } from '../pipeline/judgement.ts';
import type { ToolCall } from '../pipeline/tool-call.ts';
import type { Session } from '../state/gateway-view.ts';
import { Slots } from './slots.ts';

/** Counts a call against the limits of its capability and of its context. */
@Injectable()
export class RateLimits implements Claimant {
  constructor(private readonly slots: Slots) {}

  // A governed tool's call is counted when it runs, and not also when a model emits it.
  appliesTo({ decision, judged }: Permit): boolean {
    return decision.rateLimits.length > 0 && !judged.emitted?.governed;
  }

  async claim({ caller }: ToolCall, permit: Permit): Promise<Claim> {
    const taken: GiveBack[] = [];
    const giveBack = () => Promise.all(taken.map((give) => give()));
    for (const limit of permit.decision.rateLimits) {
      const slot = await this.slots
        .take(limit, counterOf(limit, caller.session))
        .catch(async (error: unknown) => {
          await giveBack();
          throw error;
        });
      if (typeof slot === 'number') {
        return {
          ruling: refusedAfterAll(permit, tooOften(`The ${limit.per} has reached a rate limit.`, slot)),
          giveBack,
        };
      }
      taken.push(slot);
    }
    return { ruling: permit, giveBack };
  }
}

function counterOf({ id, per }: RateLimit, session: Session): string {
  const holder = per === 'session' ? session.id : per === 'subject' ? session.sub : '';
  return `${session.workspace} ${id} ${holder}`;
}
