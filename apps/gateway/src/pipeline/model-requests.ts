import { Injectable } from '@nestjs/common';
import type { AuditEvent } from '#events';
import type { OfferedTool } from '#llm';
import { decideOffer, type OfferDecision, pastCap, Skills } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { EventQueue } from '../audit/event-queue.ts';
import { NOT_ACKNOWLEDGED, Recorder } from '../audit/recorder.ts';
import type { Caller } from '../identity/caller.ts';
import { RefusalThrottle } from './steps/limits/refusal-throttle.ts';
import { OVER_CAP } from './steps/spend/cost-caps.ts';
import { type Charge, Spend } from './steps/spend/spend.ts';
import type { EffectivePolicy } from '../state/gateway-view.ts';
import type { Timeline } from '../telemetry/timeline.ts';
import { NOT_CLAIMED } from './claims.ts';
import { costOf, type Ending, modelDecisionEvent, modelOutcomeEvent, type Price } from './model-events.ts';
import { OUTSIDE_SESSION } from './call-evaluator.ts';
import { Pipeline, RULES_CHANGED } from './pipeline.ts';
import { enforcedCap } from './covers.ts';

const NO_PRICE = new Refusal(
  'COST_CAP_EXCEEDED',
  'This session has a cost cap, and the model has no price. Use one that has, or tell your user.',
);

/** What the LLM endpoint makes of a request. */
export interface ModelCall {
  caller: Caller;
  /** Whoever made it ends it. */
  timeline: Timeline;
  provider: string;
  model?: string;
  /** Under their dotted names. */
  tools: OfferedTool[];
  /** Missing if the request costs nothing, as counting tokens does. */
  cost?: { price: Price | undefined; inputTokens: number };
}

/** Settles the spend and records the outcome. Call it once. It never rejects. */
export type Finish = (ending: Ending) => Promise<void>;

interface ModelAuthorization {
  decision: OfferDecision;
  effectivePolicy?: EffectivePolicy;
  charge?: Charge;
}

/** The path of a request to a model. The calls in its reply then take the path of any other call. */
@Injectable()
export class ModelRequests {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly skills: Skills,
    private readonly throttle: RefusalThrottle,
    private readonly spend: Spend,
    private readonly recorder: Recorder,
    private readonly events: EventQueue,
  ) {}

  /** The answer holds only for the present turn of the event loop. */
  async authorize(call: ModelCall): Promise<Finish | Refusal> {
    const { caller, cost, timeline } = call;
    const throttled = this.throttle.reject(caller.session);
    if (throttled) return throttled;

    // Decide: the session, halts, the tools on offer. Then claim the input's estimated price.
    const estimate = costOf(cost?.price, { input: cost?.inputTokens ?? 0, output: 0 });
    let authorization = this.#decide(call);
    timeline.mark('decide');
    if (cost && !authorization.decision.refusal) {
      authorization = await this.#claim(call, authorization, estimate);
      timeline.mark('claim');
    }

    // Record, refusals too. The provider is not called until JetStream has acknowledged the decision.
    const { decision, effectivePolicy, charge } = authorization;
    const decided = modelDecisionEvent(call, decision, effectivePolicy, estimate);
    const unrecorded = await this.recorder.record(caller, decided);
    timeline.recorded(decided);
    if (decision.refusal) {
      if (!unrecorded) this.throttle.note(caller.session, decision.refusal);
      return unrecorded ?? decision.refusal;
    }

    // Look again: those were waits.
    const stopped = unrecorded ?? this.#recheck(call, authorization);
    const finish = this.#finisher(decided, cost?.price, charge);
    if (!stopped) return finish;
    if (!unrecorded || unrecorded === NOT_ACKNOWLEDGED)
      await finish({ status: 'not_dispatched', refusal: stopped });
    else await charge?.settle(0).catch(noteUnsettled);
    return stopped;
  }

  #decide({ caller, tools }: ModelCall): ModelAuthorization {
    const effectivePolicy = this.pipeline.currentPolicy(caller);
    if (effectivePolicy instanceof Refusal) return { decision: denied(effectivePolicy) };
    const { session } = caller;
    const outside = tools.find(({ name, hosted }) => hosted && session.allows?.(name) === false);
    if (outside) return { decision: { ...denied(OUTSIDE_SESSION), tool: outside.name } };
    const offered = tools.map(({ name: tool, hosted }) => ({
      tool,
      hosted,
      skill: this.skills.ownerOf(session.workspace, tool),
    }));
    return {
      effectivePolicy,
      decision: decideOffer(effectivePolicy.context, effectivePolicy.policy, offered),
    };
  }

  async #claim(
    { caller, cost }: ModelCall,
    authorization: ModelAuthorization,
    estimate: number,
  ): Promise<ModelAuthorization> {
    const { decision, effectivePolicy } = authorization;
    const { cap } = decision;
    const overCap = (refusal: Refusal, charge?: Charge): ModelAuthorization => ({
      effectivePolicy,
      charge,
      decision: { ...decision, ...(cap && pastCap(cap)), refusal: cap?.enforced ? refusal : undefined },
    });
    if (!cost?.price) return cap ? overCap(NO_PRICE) : authorization;
    try {
      const charge = await this.spend.claim(caller.session, estimate, enforcedCap(decision));
      const isWithin = charge && charge.total <= (cap?.microcents ?? Infinity);
      return isWithin ? { ...authorization, charge } : overCap(OVER_CAP, charge);
    } catch (err) {
      log.warn({ err }, 'could not claim for a request to a model');
      return { effectivePolicy, decision: denied(NOT_CLAIMED) };
    }
  }

  #recheck(call: ModelCall, { effectivePolicy, decision }: ModelAuthorization): Refusal | undefined {
    const current = this.pipeline.currentPolicy(call.caller);
    if (current instanceof Refusal) return current;
    if (current.context === effectivePolicy?.context && current.policy === effectivePolicy.policy)
      return undefined;
    const again = this.#decide(call).decision;
    return again.refusal ?? (enforcedCap(again) < enforcedCap(decision) ? RULES_CHANGED : undefined);
  }

  #finisher(decided: AuditEvent, price: Price | undefined, charge: Charge | undefined): Finish {
    const startedAt = performance.now();
    return async (ending) => {
      const microcents = ending.usage ? costOf(price, ending.usage) : 0;
      this.events.add(modelOutcomeEvent(decided, ending, charge && microcents, startedAt));
      await charge?.settle(microcents).catch(noteUnsettled);
    };
  }
}

function denied(refusal: Refusal): OfferDecision {
  return { verdict: 'deny', flags: [], refusal };
}

function noteUnsettled(err: unknown): void {
  log.warn({ err }, "could not settle a model's usage");
}
