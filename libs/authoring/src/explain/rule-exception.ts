import { isJsonObject, type Json } from '#json';
import { type Call, type Decision, policySchema, type Rule, toCents } from '#policy';
import type { Change, RuleSet } from './change.ts';

const MAX_CLAUSES = 100;

/** A rule that runs just before the one that decided, and matches this tool with these very arguments. */
export function exemptCall(
  rules: RuleSet,
  call: Call,
  { rule: decided, stage }: Pick<Decision, 'rule' | 'stage'>,
): Change | undefined {
  const { policy } = rules;
  const clauses = clausesFor(call.args, '$');
  if (!policy || clauses.length > MAX_CLAUSES) return undefined;
  const refusing = policy.rules.find(({ id }) => id === decided?.id);
  const last = policy.rules.reduce((most, { priority }) => Math.max(most, priority), 0);
  const addresses = [...(call.addresses?.values() ?? [])].flat();
  // A rule that lists an address is tried before any that does not.
  const byAddress = stage === 'egress' && addresses.length > 0;
  const written = {
    label: `exception for ${call.tool}`.slice(0, 256),
    priority: refusing ? refusing.priority - 1 : last,
    // Without a stage it applies both when a model emits the call and when the call runs.
    stage: clauses.length > 0 && (stage === 'mcp' || stage === 'response') ? undefined : stage,
    tool_name_glob: call.tool,
    args_match: clauses.length > 0 ? { clauses } : undefined,
    egress: byAddress ? { deny: [...(call.addresses?.keys() ?? []), ...addresses] } : undefined,
    // The first `allow` of stage `egress` would make the default verdict apply to every other host.
    verdict: stage === 'egress' ? 'audit' : 'allow',
  };
  const [rule] = policySchema.safeParse({ name: policy.name, rules: [written] }).data?.rules ?? [];
  if (!rule) return undefined;
  const id = policy.rules.reduce((most, each) => Math.max(most, each.id), 0) + 1;
  const scope =
    clauses.length > 0
      ? 'It fixes each value that was given, but not further arguments or list items. Remove a clause to let that value vary.'
      : 'It applies to every call of the tool.';
  return {
    of: 'policy',
    after: { ...rules, policy: { ...policy, rules: [...policy.rules, { ...rule, id }] } },
    summary: `Add this to the end of the rules of the policy "${policy.name}". ${scope}`,
    written: [written],
  };
}

export function raiseCap(rules: RuleSet, ruleId: number | undefined, microcents: number): Change | undefined {
  const { policy } = rules;
  const cap = policy?.rules.find(({ id }) => id === ruleId);
  if (!policy || !cap) return undefined;
  const written: Partial<Rule> = { cap_cost_cents: toCents(microcents) };
  const raised = policy.rules.map((rule) => (rule === cap ? { ...rule, ...written } : rule));
  return {
    of: 'policy',
    after: { ...rules, policy: { ...policy, rules: raised } },
    summary: `Set this in the rule ${cap.label ? `"${cap.label}"` : cap.id} of the policy "${policy.name}". It leaves room for this one call.`,
    written,
  };
}

function clausesFor(value: Json, path: string): { path: string; op: 'eq'; value: Json }[] {
  if (Array.isArray(value)) return value.flatMap((item, at) => clausesFor(item, `${path}[${at}]`));
  if (!isJsonObject(value)) return [{ path, op: 'eq', value }];
  return Object.entries(value).flatMap(([key, inner]) =>
    clausesFor(inner, /^[\w-]+$/.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`),
  );
}
