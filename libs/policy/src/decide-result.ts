import type { Json } from '#json';
import { Refusal } from '#seal';
import type { Call } from './call/call.ts';
import type { CompiledPolicy } from './firewall/compile.ts';
import { Judgement, type Ruling } from './firewall/judgement.ts';
import { judgeStage } from './firewall/stages.ts';

export interface ResultDecision extends Ruling {
  /** Set exactly when the verdict is `deny`. */
  refusal?: Refusal;
  /** Cleaned, or else the same value. Null when it is withheld. */
  result: Json;
}

export function mayCleanResult(policy: CompiledPolicy | undefined, tool: string): boolean {
  return policy?.rules.forTool(tool).result.some(({ sanitizer }) => sanitizer) ?? false;
}

/** Stage `result`: judges what a tool returned. */
export function decideResult(
  policy: CompiledPolicy | undefined,
  call: Pick<Call, 'tool' | 'skill'>,
  result: Json,
): ResultDecision {
  if (!policy?.rules.forTool(call.tool).result.length) return { verdict: 'allow', flags: [], result };
  const judgement = new Judgement(policy);
  judgeStage(judgement, 'result', call, result);
  const ruling = judgement.ruling();
  if (ruling.verdict !== 'deny') return { ...ruling, result: judgement.clean(result) };
  const message = `The tool ran, but the firewall withheld its result (${ruling.reason}).`;
  return { ...ruling, refusal: new Refusal('RESULT_WITHHELD', message), result: null };
}
