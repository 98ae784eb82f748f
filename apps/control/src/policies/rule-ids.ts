import { stringifyJson } from '#json';
import type { Rule } from '#policy';

type Draft = Rule & { id?: number };

/** What is ignored when two rules are compared. An exact copy is looked for first. */
const IGNORED_FIELDS = [{}, { priority: undefined, notes: undefined }];

/**
 * The id of each rule to save: its own, else that of the stored rule that it repeats, else none. Events, counts and
 * approvals name a rule by its id, so the id must outlive a save of the whole policy.
 */
export function keptRuleIds(rules: Draft[], stored: Draft[]): (number | undefined)[] {
  const ids = rules.map(({ id }) => id);
  for (const ignored of IGNORED_FIELDS) {
    const keyOf = (rule: Draft) => stringifyJson({ ...rule, ...ignored, id: undefined });
    const taken = new Set(ids);
    const free = new Map<string, Draft[]>();
    for (const rule of stored.filter(({ id }) => !taken.has(id)).reverse()) {
      const key = keyOf(rule);
      if (!free.get(key)?.push(rule)) free.set(key, [rule]);
    }
    rules.forEach((rule, at) => (ids[at] ??= free.get(keyOf(rule))?.pop()?.id));
  }
  return ids;
}
