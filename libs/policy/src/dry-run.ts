import type { Call } from './call/call.ts';
import type { Decision } from './decide.ts';
import { type ConversationState, evaluate, NEW_CONVERSATION, type Rules } from './evaluate.ts';
import { applyEgress } from './firewall/egress.ts';
import type { Stage } from './firewall/schema.ts';
import { NEW_FLOW } from './flow/state.ts';
import { applyStage } from './firewall/stages.ts';
import { VerdictCollector } from './firewall/verdict.ts';

/**
 * Decides one call, by default the first of a conversation. At `mcp` and `response` that is all that the gateway decides, with the
 * context and the destinations. Any other stage is tried alone; at `result`, the call's `args` are the result.
 */
export function dryRun(
  rules: Rules,
  stage: Stage,
  call: Call,
  { spent = 0, flow = NEW_FLOW }: ConversationState = {},
): Decision {
  const state = { ...NEW_CONVERSATION, spent, flow };
  if (stage === 'mcp' || stage === 'response') return evaluate(rules, call, state, 0).decision;
  const { args } = call;
  if (!rules.policy) return { verdict: 'allow', flags: [], args, rateLimits: [], unresolved: [] };

  const collector = new VerdictCollector(rules.policy);
  const unresolved = stage === 'egress' ? applyEgress(collector, call, args) : [];
  if (stage !== 'egress') applyStage(collector, stage, call, stage === 'inbound' ? undefined : args);
  const decision = { ...collector.decision(), args: collector.clean(args), rateLimits: [], unresolved };
  return collector.denies ? decision : evaluate(rules, call, { spent }, 0, decision).decision;
}
