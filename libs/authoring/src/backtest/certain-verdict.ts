import type { AuditEvent } from '#events';
import { type CompiledRule, coversSkill, STRICTNESS, type Verdict } from '#policy';
import type { Rehearsed } from '../rehearsal.ts';
import type { PolicyVersion } from './policy-version.ts';
import { verdictOf } from './recorded-call.ts';

/** A recorded call, and what the candidate made of as much of it as was kept. */
export interface ReplayedCall {
  event: AuditEvent;
  rehearsed: Rehearsed;
  candidate: PolicyVersion;
  /** The policy that judged the call, if it has not changed since. What it found then still holds. */
  original: PolicyVersion | undefined;
}

/** The candidate's verdict, or undefined if the arguments or addresses that were not kept could change it. */
export function certainVerdict(replayed: ReplayedCall, hasArguments: boolean): Verdict | undefined {
  const { decision, capped, call } = replayed.rehearsed;
  const { shadowMode, rules } = replayed.candidate.compiled;
  if (hasArguments && decision.unresolved.length === 0) return decision.verdict;
  if (!hasArguments && rules.forTool(call.tool).caps.some(({ clauses }) => clauses.length > 0))
    return undefined;
  if (capped) return decision.verdict;

  const atEgress = egressVerdicts(replayed);
  const verdicts = [decision.verdict, ...(hasArguments ? [] : clauseVerdicts(replayed))]
    .flatMap((verdict) =>
      atEgress.map((other) => (STRICTNESS[other] > STRICTNESS[verdict] ? other : verdict)),
    )
    .map((verdict) => (shadowMode && verdict !== 'allow' ? 'audit' : verdict));
  return new Set(verdicts).size === 1 ? verdicts[0] : undefined;
}

/** Of the rules with clauses that stand ahead of the one that decided, unless the record shows that they fail. */
function clauseVerdicts({
  event,
  rehearsed: { call, decision },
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
  return mcp.slice(0, Math.max(end, 0)).filter(({ verdict, endsChain }) => verdict !== 'flag' && !endsChain);
}

/** What the call's destinations may have got. Under the same egress rules, the record narrows that. */
function egressVerdicts({ event, rehearsed: { call }, candidate, original }: ReplayedCall): Verdict[] {
  const { rules, egressDefault } = candidate.compiled;
  const own = rules.forTool(call.tool).egress.filter((rule) => coversSkill(rule, call.skill));
  const any: Verdict[] = ['allow', egressDefault, ...verdictsOf(own)];
  if (original?.digestsFor(call.tool).egress !== candidate.digestsFor(call.tool).egress) return any;
  const found = unshadowed(event);
  return event.stage === 'egress'
    ? [found]
    : any.filter((verdict) => STRICTNESS[verdict] <= STRICTNESS[found]);
}

function unshadowed(event: AuditEvent): Verdict {
  const [, would] = /^\[shadow\] would (\w+)/.exec(event.reason ?? '') ?? [];
  return would === 'cap_cost' ? 'deny' : ((would as Verdict | undefined) ?? verdictOf(event));
}

function verdictsOf(rules: CompiledRule[]): Verdict[] {
  const verdicts = rules.flatMap(({ verdict }) =>
    verdict === 'flag' || verdict === 'cap_cost' ? [] : verdict,
  );
  return [...new Set(verdicts)];
}
