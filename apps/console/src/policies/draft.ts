import type { Body, Reply } from '../api/types.ts';

export const POLICIES = '/api/workspace/firewall/policies';

export type Policy = Reply<'get', `${typeof POLICIES}/{id}`>;
export type Rule = NonNullable<Body<'put', typeof POLICIES>['rules']>[number];

/** A policy that is being edited. Its rules are always in the order in which they would run once saved. */
export type Draft = Omit<Policy, 'rules'> & { rules: Rule[] };

const GAP = 10;
const priorityOf = (rule?: Rule) => rule?.priority ?? 0;

export const ordered = (rules: Rule[]) => rules.toSorted((a, b) => priorityOf(a) - priorityOf(b));

export const newRule = (rules: Rule[]): Rule => ({
  priority: priorityOf(rules.at(-1)) + GAP,
  verdict: 'deny',
});

/** Swaps a rule with the next, and their priorities with them. */
export function swapped(rules: Rule[], at: number): Rule[] {
  const wanted = rules.toSpliced(at, 2, ...rules.slice(at, at + 2).reverse());
  return wanted.map((rule, place) => ({ ...rule, priority: priorityOf(rules[place]) }));
}

/** Ahead of the policy's own rules, and not a second time. */
export function withPreset(rules: Rule[], preset: Rule[]): Rule[] {
  const priority = Math.min(0, priorityOf(rules[0])) - GAP;
  const missing = preset.filter(({ label }) => !rules.some((rule) => rule.label === label));
  return [...missing.map((rule) => ({ ...rule, priority })), ...rules];
}

/** A merged draft may hold a rule that somebody has deleted. It is then saved as a new one. */
export function savable(draft: Draft, saved: Policy): Draft {
  const ids = new Set<number | undefined>(saved.rules.map(({ id }) => id));
  return {
    ...draft,
    rules: ordered(draft.rules).map((rule) => (ids.has(rule.id) ? rule : { ...rule, id: undefined })),
  };
}

/** As the routes that try a policy take it. They number its rules by their places. */
export function candidateOf({ name, default_verdict, shadow_mode, rules }: Draft) {
  return {
    name,
    default_verdict,
    shadow_mode,
    rules: rules.map((rule) => ({ ...rule, id: undefined, policy_id: undefined })),
  };
}
