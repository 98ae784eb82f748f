import type { JsonObject } from '#json';
import { toMicrocents } from './cost.ts';
import { pastCap } from './firewall/cap.ts';
import type { CompiledPolicy } from './firewall/compile.ts';
import { applyEgress } from './firewall/egress.ts';
import { VerdictCollector, type PolicyDecision } from './firewall/verdict.ts';
import type { Stage } from './firewall/schema.ts';
import { applyStage, type Subject } from './firewall/stages.ts';

export interface DryRun extends Omit<Subject, 'tool'> {
  stage: Stage;
  tool_name: string;
  /** At stage `result`, the result. */
  args: JsonObject;
  /** At stage `egress`, a host or URL to judge besides those in the arguments. */
  destination?: string;
  /** What the session would have spent with this call. Without it, no cap is passed. */
  spend_cents?: number;
}

/** The firewall alone, at one stage: no context is asked and no name resolved. */
export function dryRun(policy: CompiledPolicy, run: DryRun): PolicyDecision & { args: JsonObject } {
  const { stage, tool_name: tool, args, skill, destination, governed, spend_cents = 0 } = run;
  const collector = new VerdictCollector(policy);
  if (stage === 'egress') {
    applyEgress(collector, { tool, skill, args, destinations: destination ? [destination] : [] }, args);
  } else {
    applyStage(collector, stage, { tool, skill, governed }, stage === 'inbound' ? undefined : args);
  }
  const decision = collector.decision();
  const { cap } = decision;
  const capped = cap && !collector.denies && toMicrocents(spend_cents) > cap.microcents;
  return { ...decision, ...(capped && pastCap(cap)), args: collector.clean(args) };
}
