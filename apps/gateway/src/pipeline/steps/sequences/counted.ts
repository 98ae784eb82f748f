import type { AuditEvent } from '#events';
import type { Authorization } from '../../permit.ts';

/**
 * Adds what the matcher needs to the decision on a call that sequences count: one that is let through, or stopped
 * by an inline sequence. The `policy_id` is what sends it to the matcher.
 */
export function markCounted(
  event: AuditEvent,
  { effectivePolicy, decision, refusal }: Authorization,
): AuditEvent {
  const policy = effectivePolicy?.policy;
  if (!policy?.sequences.length) return event;
  if (refusal && !policy.inlineSequences.some(({ rule }) => rule.id === decision?.rule?.id)) return event;
  event.policy_id = policy.id;
  event.has_destination = decision?.hasDestination;
  event.shadow = policy.shadowMode || undefined;
  return event;
}
