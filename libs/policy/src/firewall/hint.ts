import { Refusal } from '#refusal';
import type { RuleRef } from './rule.ts';

/** Adds the rule's hint for the agent. The event's reason stays as it was. */
export function withHint(refusal: Refusal, rule: RuleRef | undefined): Refusal {
  const hint = rule?.hint;
  if (!hint) return refusal;
  const { name, message, details, reason } = refusal;
  return new Refusal(name, `${message} ${hint}`, { ...details, hint }, reason);
}
