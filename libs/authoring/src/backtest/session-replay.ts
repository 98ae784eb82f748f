import type { AuditEvent } from '#events';
import { type CompiledContext, toMicrocents, type Verdict } from '#policy';
import { Rehearsal, type Rehearsed } from '../rehearsal.ts';
import type { PricedCall, ToolCatalog } from '../tool-catalog.ts';
import { certainVerdict } from './certain-verdict.ts';
import type { PolicyVersion } from './policy-version.ts';
import { type Recorded, sentCallOf, verdictOf } from './recorded-call.ts';

export interface Replayed {
  /** Undefined if it cannot be known. */
  verdict: Verdict | undefined;
  label?: string;
}

const runs = (verdict: Verdict | undefined) => verdict !== 'deny' && verdict !== 'pending_approval';

/** One session's calls under the candidate, and how far its spend and its chains can be trusted. */
export class SessionReplay {
  readonly #rehearsal: Rehearsal;
  readonly #knows: { spend: boolean; chains: boolean };
  /** Whether the same calls have run so far as really did. */
  #onRecord: boolean;

  constructor(
    context: CompiledContext,
    private readonly candidate: PolicyVersion,
    private readonly catalog: ToolCatalog,
    fromItsStart: boolean,
  ) {
    this.#rehearsal = new Rehearsal(context, candidate.compiled);
    this.#knows = { spend: fromItsStart, chains: fromItsStart };
    this.#onRecord = fromItsStart;
  }

  /** Something happened that a replay cannot follow. */
  markStateUnknown(): void {
    this.#knows.spend = this.#knows.chains = false;
  }

  replay(recorded: Recorded, original: PolicyVersion | undefined): Replayed {
    const { event } = recorded;
    const { tool_name: tool = '', door, has_destination } = event;
    const sent = sentCallOf(recorded);
    const priced = this.#price(
      event,
      this.catalog.prepare(sent ?? { tool, args: {}, local: door === 'hook' }),
    );
    // With no arguments, defaults and fixed destinations would speak for values that were really sent.
    const call = sent
      ? { ...priced.call, checkArguments: undefined }
      : { tool, args: {}, skill: priced.call.skill };
    const rehearsed = this.#rehearsal.inUse({ ...priced, call }, Date.parse(event.time), has_destination);

    const steps = this.#stepsMet(rehearsed);
    const knowsSteps = !steps.byDestination || sent !== undefined || has_destination !== undefined;
    const knowsPrice = sent !== undefined || door !== 'hook' || event.code === undefined;
    const { caps, mcp } = this.candidate.compiled.rules.forTool(tool);
    const endsChain = steps.any && mcp.some((rule) => rule.endsChain);
    const isSame = original?.digestsFor(tool).all === this.candidate.digestsFor(tool).all;

    let verdict: Verdict | undefined;
    // The record itself settles it, and knows best which of two racing calls came first.
    if (isSame && (this.#onRecord || (caps.length === 0 && !endsChain))) verdict = verdictOf(event);
    else if (!rehearsed.decision.refusal || rehearsed.decision.refusal.name === 'FIREWALL_BLOCKED') {
      const lacksSpend = caps.length > 0 && !(this.#knows.spend && knowsPrice);
      const lacksChain = endsChain && !(this.#knows.chains && knowsSteps);
      const replayed = { event, rehearsed, candidate: this.candidate, original };
      if (!lacksSpend && !lacksChain) verdict = certainVerdict(replayed, sent !== undefined);
    }

    const ran = this.#ran(event, verdict);
    if (ran) rehearsed.run();
    if (ran === undefined ? priced.microcents > 0 || !knowsPrice : ran && !knowsPrice)
      this.#knows.spend = false;
    if (ran === undefined ? steps.any : ran && !knowsSteps) this.#knows.chains = false;
    if (ran !== (event.code === undefined) && (priced.microcents > 0 || steps.any || !knowsPrice))
      this.#onRecord = false;
    const { decision } = rehearsed;
    return { verdict, label: decision.verdict === verdict ? decision.rule?.label : undefined };
  }

  /** What a call was charged is on record. A refused one is given today's price. */
  #price({ code, cost_cents = 0 }: AuditEvent, priced: PricedCall): PricedCall {
    return code === undefined ? { ...priced, microcents: toMicrocents(cost_cents) } : priced;
  }

  #stepsMet({ call: { tool, skill } }: Rehearsed) {
    const steps = this.candidate.compiled.inlineSequences.flatMap((sequence) => sequence.steps);
    const met = (hasDestination: boolean) =>
      steps.filter((step) => step.meets({ stage: 'mcp', tool, skill, hasDestination })).length;
    return { any: met(true) > 0, byDestination: met(true) > met(false) };
  }

  /** Undefined if that is not known, as when nobody was ever asked about a call that the candidate holds. */
  #ran(event: AuditEvent, verdict: Verdict | undefined): boolean | undefined {
    if (verdict === undefined) return undefined;
    if (verdict === 'pending_approval') return event.approval_id ? event.code === undefined : undefined;
    // A released call that the candidate does not hold has run already, when it was first asked for.
    return runs(verdict) && event.type !== 'ToolCallReleased';
  }
}
