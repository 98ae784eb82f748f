import type { AuditEvent } from '#events';
import {
  type CompiledRule,
  coversSkill,
  decidesCall,
  type Evaluation,
  isStricter,
  type Verdict,
} from '#policy';
import type { PolicyVersion } from './policy-version.ts';
import { verdictOf } from './recorded-call.ts';

/** A recorded call, and the candidate's evaluation of the parts of it that were kept. */
export interface ReplayedCall {
  event: AuditEvent;
  evaluation: Evaluation;
  candidate: PolicyVersion;
  /** The policy that decided the call, if it has not changed since. What it found then still holds. */
  original: PolicyVersion | undefined;
}

/** The candidate's verdict, or undefined if the arguments or addresses that were not kept could change it. */
export function certainVerdict(replayed: ReplayedCall, hasArguments: boolean): Verdict | undefined {
  const { decision, call } = replayed.evaluation;
  const { shadowMode, rules } = replayed.candidate.compiled;
  if (hasArguments && decision.unresolved.length === 0) return decision.verdict;
  if (!hasArguments && rules.forTool(call.tool).caps.some(({ clauses }) => clauses.length > 0))
    return undefined;
  if (decision.cap && decision.rule === decision.cap.rule) return decision.verdict;

  const atEgress = egressVerdicts(replayed);
  const verdicts = [decision.verdict, ...(hasArguments ? [] : clauseVerdicts(replayed))]
    .flatMap((verdict) => atEgress.map((other) => (isStricter(other, verdict) ? other : verdict)))
    .map((verdict) => (shadowMode && verdict !== 'allow' ? 'audit' : verdict));
  return new Set(verdicts).size === 1 ? verdicts[0] : undefined;
}

/** The verdicts of earlier rules whose clauses might have held. The record may show that some did not. */
function clauseVerdicts({
  event,
  evaluation: { call, decision },
  candidate,
  original,
}: ReplayedCall): Verdict[] {
  const uncertain = ahead(candidate, call.tool, decision.rule?.id).filter(
    (rule) => rule.clauses.length > 0 && coversSkill(rule, call.skill),
  );
  if (uncertain.length === 0 || !original || event.stage !== 'mcp') return verdictsOf(uncertain);
  const failed = new Set(
    ahead(original, call.tool, event.rule_id).map((rule) => original.conditionsOf(rule)),
  );
  return verdictsOf(uncertain.filter((rule) => !failed.has(candidate.conditionsOf(rule))));
}

function ahead({ compiled }: PolicyVersion, tool: string, decider: number | undefined): CompiledRule[] {
  const { mcp } = compiled.rules.forTool(tool);
  const end = decider === undefined ? mcp.length : mcp.findIndex(({ ref }) => ref.id === decider);
  return mcp
    .slice(0, Math.max(end, 0))
    .filter(({ verdict, endsChain }) => decidesCall(verdict) && !endsChain);
}

/** The verdicts that the call's destinations could get. If the egress rules are unchanged, the record rules some out. */
function egressVerdicts({ event, evaluation: { call }, candidate, original }: ReplayedCall): Verdict[] {
  const { rules, egressDefault } = candidate.compiled;
  const own = rules.forTool(call.tool).egress.filter((rule) => coversSkill(rule, call.skill));
  const any: Verdict[] = ['allow', egressDefault, ...verdictsOf(own)];
  if (original?.digestsFor(call.tool).egress !== candidate.digestsFor(call.tool).egress) return any;
  const found = unshadowed(event);
  return event.stage === 'egress' ? [found] : any.filter((verdict) => !isStricter(verdict, found));
}

function unshadowed(event: AuditEvent): Verdict {
  const [, would] = /^\[shadow\] would (\w+)/.exec(event.reason ?? '') ?? [];
  return would === 'cap_cost' ? 'deny' : ((would as Verdict | undefined) ?? verdictOf(event));
}

function verdictsOf(rules: CompiledRule[]): Verdict[] {
  return [...new Set(rules.map(({ verdict }) => verdict).filter(decidesCall))];
}
