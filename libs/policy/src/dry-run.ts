import type { JsonObject } from '#json';
import { toMicrocents } from './cost.ts';
import { pastCap } from './firewall/cap.ts';
import type { CompiledPolicy } from './firewall/compile.ts';
import { judgeEgress } from './firewall/egress.ts';
import { Judgement, type Ruling } from './firewall/judgement.ts';
import type { Stage } from './firewall/schema.ts';
import { judgeStage, type Subject } from './firewall/stages.ts';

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
export function dryRun(policy: CompiledPolicy, run: DryRun): Ruling & { args: JsonObject } {
  const { stage, tool_name: tool, args, skill, destination, governed, spend_cents = 0 } = run;
  const judgement = new Judgement(policy);
  if (stage === 'egress') {
    judgeEgress(judgement, { tool, skill, args, destinations: destination ? [destination] : [] }, args);
  } else {
    judgeStage(judgement, stage, { tool, skill, governed }, stage === 'inbound' ? undefined : args);
  }
  const ruling = judgement.ruling();
  const { cap } = ruling;
  const capped = cap && !judgement.denies && toMicrocents(spend_cents) > cap.microcents;
  return { ...ruling, ...(capped && pastCap(cap)), args: judgement.clean(args) };
}
