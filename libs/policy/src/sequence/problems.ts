import { isJsonObject } from '#json';
import { type Sequence, sequenceSchema } from './schema.ts';

/** What one session's progress may take, so that it always fits in a NATS message. */
const MAX_REMEMBERED_CALLS = 10_000;

/** What the config file defines in one workspace. */
export interface ActionTargets {
  connectors: readonly string[];
  webhooks: readonly string[];
}

export interface SequenceProblem {
  /** The place of the rule in the list. */
  rule: number;
  /** Within the rule. */
  path: (string | number)[];
  message: string;
}

/**
 * What no rule shows by itself: an action that names nothing, and a policy that would remember too much.
 * The rules need not be valid, so that all faults can be reported together.
 */
export function sequenceProblems(
  rules: readonly unknown[],
  { connectors, webhooks }: ActionTargets,
): SequenceProblem[] {
  const problems: SequenceProblem[] = [];
  let remaining = MAX_REMEMBERED_CALLS;
  for (const [rule, written] of rules.entries()) {
    const sequence =
      isJsonObject(written) && written['sequence'] && sequenceSchema.safeParse(written['sequence']).data;
    if (!sequence) continue;
    for (const [at, action] of (sequence.actions ?? []).entries()) {
      const missing = (kind: string, field: string, name: string) => {
        const message = `the config file defines no ${kind} "${name}" in this workspace`;
        problems.push({ rule, path: ['sequence', 'actions', at, field], message });
      };
      if (action.type === 'webhook' && !webhooks.includes(action.name))
        missing('webhook', 'name', action.name);
      if (action.type === 'halt_connector' && !connectors.includes(action.connector)) {
        missing('connector', 'connector', action.connector);
      }
    }
    if (remaining >= 0 && (remaining -= rememberedCalls(sequence)) < 0) {
      const message = `the sequences of a policy may remember ${MAX_REMEMBERED_CALLS} calls of a session: use fewer steps or lower counts`;
      problems.push({ rule, path: ['sequence', 'steps'], message });
    }
  }
  return problems;
}

// Each call that a step holds comes with the calls that met the steps before it.
function rememberedCalls({ steps }: Sequence): number {
  let [before, total] = [0, 0];
  for (const { min_count = 1 } of steps) {
    total += min_count * (1 + before);
    before += min_count;
  }
  return total;
}
