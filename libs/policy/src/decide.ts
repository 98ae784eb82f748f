import type { JsonObject } from '#json';
import { constraintOf, Refusal } from '#refusal';
import { actionOf } from './action/read.ts';
import type { Call } from './call/call.ts';
import { withDefaults } from './call/defaults.ts';
import { checkContext, type ContextCheck } from './context/check.ts';
import type { CompiledContext } from './context/compile.ts';
import type { RateLimit } from './context/rate-limit.ts';
import type { CompiledPolicy } from './firewall/compile.ts';
import { applyEgress } from './firewall/egress.ts';
import { withHint } from './firewall/hint.ts';
import { VerdictCollector, type PolicyDecision } from './firewall/verdict.ts';
import { applyStage } from './firewall/stages.ts';
import { VERDICTS } from './firewall/verdict-table.ts';
import { type Flow, FlowCheck } from './flow/call-flow.ts';
import { withCause } from './flow/explain.ts';
import { type Matched, matchedByConstraint, matchedByRule } from './matched.ts';
import { type StepsMet, stepsMet, traitsOf } from './sequence/inline.ts';

export interface Decision extends PolicyDecision {
  /** Set exactly when the verdict is `deny`. Without it, a hold, a cap or a rate limit may still stop the call. */
  refusal?: Refusal;
  /** The pattern of the capability or deny-list entry that decided. */
  capability?: string;
  /** What to send to the tool: cleaned, or else the call's own object. */
  args: JsonObject;
  maxResponseSize?: number;
  rateLimits: readonly RateLimit[];
  /** Host names to resolve, before deciding the same call again with their `addresses`. */
  unresolved: readonly string[];
  /** Looked for only where the policy has sequences. */
  hasDestination?: boolean;
  /** Set if the call meets a step of an inline sequence. */
  inlineSteps?: StepsMet;
  /** Set where the policy has flow rules. */
  flow?: Flow;
  /** Set only on a call that is refused or held. */
  matched?: Matched;
}

const NONE: readonly never[] = [];
const CONTEXT_ALONE: PolicyDecision = { verdict: 'allow', flags: NONE };

/** The part of `evaluate` that changes no state: the context, the tool's schema, then the firewall. */
export function decide(context: CompiledContext, policy: CompiledPolicy | undefined, call: Call): Decision {
  const seen = withDefaults(call.args, call.inputSchema);
  const decided = applyRules(context, policy, call, seen);
  const { verdict, refusal, rule, capability } = decided;
  if (!refusal && verdict !== 'pending_approval') return decided;
  const source = rule && policy?.source.rules.find(({ id }) => id === rule.id);
  const named = context.capabilities.find(({ pattern }) => pattern === capability)?.named;
  if (source) return { ...decided, matched: matchedByRule(source, call, seen, named) };
  return refusal && constraintOf(refusal.code)
    ? { ...decided, matched: matchedByConstraint(context, call, seen, refusal) }
    : decided;
}

function applyRules(
  context: CompiledContext,
  policy: CompiledPolicy | undefined,
  call: Call,
  seen: JsonObject,
): Decision {
  const check = checkContext(context, call, seen);
  const refusal = check.refusal ?? call.checkArguments?.(call.args);
  if (refusal) return decision({ ...check, refusal }, CONTEXT_ALONE, call.args);
  if (!policy) return decision(check, CONTEXT_ALONE, call.args);

  const collector = new VerdictCollector(policy);
  const action = () => actionOf(call, seen, check.named);
  const flowCheck = policy.flow && new FlowCheck(policy.flow, call, seen, action());
  if (call.emitted) applyStage(collector, 'response', { ...call, ...call.emitted }, seen, action, flowCheck);
  else applyStage(collector, 'mcp', call, seen, action, flowCheck);
  const unresolved = collector.denies ? NONE : applyEgress(collector, call, seen, check.named);

  const hasDestination = policy.sequences.length > 0 && action().contacts.length > 0;
  const { inlineSequences } = policy;
  const steps =
    inlineSequences.length > 0 ? stepsMet(inlineSequences, traitsOf(call, hasDestination)) : undefined;

  const args = collector.clean(call.args);
  if (args === call.args)
    return decision(check, collector.decision(), args, unresolved, hasDestination, steps, flowCheck);

  // Cleaning may have changed a path, a command or a host.
  const cleaned = withDefaults(args, call.inputSchema);
  const recheck = checkContext(context, call, cleaned);
  const stillUnresolved = recheck.refusal ? NONE : applyEgress(collector, call, cleaned, check.named);
  return decision(recheck, collector.decision(), args, stillUnresolved, hasDestination, steps, flowCheck);
}

function decision(
  check: ContextCheck,
  byPolicy: PolicyDecision,
  args: JsonObject,
  unresolved: readonly string[] = NONE,
  hasDestination = false,
  inlineSteps?: StepsMet,
  flowCheck?: FlowCheck,
): Decision {
  const { refusal, capability, maxResponseSize, rateLimits = NONE } = check;
  const { verdict, stage, rule, reason, flags, cap } = byPolicy;
  if (refusal)
    return {
      verdict: 'deny',
      refusal,
      reason: refusal.reason,
      flags,
      capability,
      args,
      rateLimits,
      unresolved,
    };
  const flow = flowCheck?.flow(rule?.id);
  const blocked =
    VERDICTS[verdict].effect === 'refuse' ? withHint(withCause(blockedBy(byPolicy), flow), rule) : undefined;
  return {
    verdict,
    refusal: blocked,
    stage,
    rule,
    reason,
    flags,
    cap,
    capability,
    args,
    maxResponseSize,
    rateLimits,
    unresolved,
    hasDestination,
    inlineSteps,
    flow,
  };
}

function blockedBy({ stage, reason }: PolicyDecision): Refusal {
  const what = stage === 'egress' ? 'a destination of this call' : 'this call';
  return new Refusal(
    'FIREWALL_BLOCKED',
    `The firewall blocked ${what} (${reason}). Do not send it again unchanged.`,
  );
}
