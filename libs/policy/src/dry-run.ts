import type { JsonObject } from '#json';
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
}

/** The firewall alone, at one stage: no context is asked and no name resolved. */
export function dryRun(policy: CompiledPolicy, run: DryRun): Ruling & { args: JsonObject } {
  const { stage, tool_name: tool, args, skill, destination, governed } = run;
  const judgement = new Judgement(policy);
  if (stage === 'egress') {
    judgeEgress(judgement, { tool, skill, args, destinations: destination ? [destination] : [] }, args);
  } else {
    judgeStage(judgement, stage, { tool, skill, governed }, stage === 'inbound' ? undefined : args);
  }
  return { ...judgement.ruling(), args: judgement.clean(args) };
}
