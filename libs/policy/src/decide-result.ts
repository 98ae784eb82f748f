import type { Json } from '#json';
import { withFilesUnlisted } from '#redaction';
import { Refusal } from '#refusal';
import type { Call } from './call/call.ts';
import type { CompiledPolicy } from './firewall/compile.ts';
import { withHint } from './firewall/hint.ts';
import { VerdictCollector, type PolicyDecision } from './firewall/verdict.ts';
import { applyStage } from './firewall/stages.ts';

export interface ResultDecision extends PolicyDecision {
  /** Set exactly when the verdict is `deny`. */
  refusal?: Refusal;
  /** Cleaned, or else the same value. Null when it is withheld. */
  result: Json;
}

export function mayCleanResult(policy: CompiledPolicy | undefined, tool: string): boolean {
  return policy?.rules.forTool(tool).result.some(({ sanitizer }) => sanitizer) ?? false;
}

/** Stage `result`: decides on what a tool returned. */
export function decideResult(
  policy: CompiledPolicy | undefined,
  call: Pick<Call, 'tool' | 'skill'>,
  result: Json,
): ResultDecision {
  const rules = policy?.rules.forTool(call.tool).result;
  if (!policy || !rules?.length) return { verdict: 'allow', flags: [], result };
  const collector = new VerdictCollector(policy);
  applyStage(
    collector,
    'result',
    call,
    rules.some(({ firstClause }) => firstClause) ? withFilesUnlisted(result) : result,
  );
  const masked = collector.cleanInPassing(result);
  const decision = collector.decision();
  if (decision.verdict !== 'deny') return { ...decision, result: collector.clean(masked) };
  const message = `The tool ran, but the firewall withheld its result (${decision.reason}).`;
  return {
    ...decision,
    refusal: withHint(new Refusal('RESULT_WITHHELD', message), decision.rule),
    result: null,
  };
}
