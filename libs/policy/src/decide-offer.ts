import { Refusal } from '#refusal';
import { checkContext } from './context/check.ts';
import type { CompiledContext } from './context/compile.ts';
import type { CompiledPolicy } from './firewall/compile.ts';
import { withHint } from './firewall/hint.ts';
import { VerdictCollector, type PolicyDecision } from './firewall/verdict.ts';
import { holds } from './firewall/rule.ts';
import { applyStage, type Subject } from './firewall/stages.ts';

export interface OfferDecision extends PolicyDecision {
  refusal?: Refusal;
  /** The tool that was denied, or in shadow mode would have been. */
  tool?: string;
  capability?: string;
}

/** Decides a request to a model by the tools that it offers: stage `inbound`. */
export function decideOffer(
  context: CompiledContext,
  policy: CompiledPolicy | undefined,
  offered: readonly Subject[],
): OfferDecision {
  // A hosted tool has already run when its call is emitted, so the context is checked now, with no arguments.
  for (const { tool } of offered.filter(({ hosted }) => hosted)) {
    const { refusal, capability } = checkContext(context, { tool, args: {} }, {});
    if (!refusal) continue;
    const reason = refusal.reason;
    return {
      verdict: 'deny',
      flags: [],
      tool,
      capability,
      reason,
      refusal: blocked(refusal.name, tool, reason),
    };
  }
  if (!policy) return { verdict: 'allow', flags: [] };

  const collector = new VerdictCollector(policy);
  collector.find({ verdict: 'allow', stage: 'inbound', cause: 'no offered tool is denied' });
  for (const cap of policy.rules.forTool('').caps) {
    if (cap.stages.includes('inbound') && holds(cap, undefined, undefined)) collector.capBy('inbound', cap);
  }
  let tool: string | undefined;
  for (const subject of offered) {
    applyStage(collector, 'inbound', subject, undefined);
    if (collector.denies) tool ??= subject.tool;
  }
  const decision = collector.decision();
  const refusal =
    decision.verdict === 'deny'
      ? withHint(blocked('FIREWALL_BLOCKED', tool, decision.reason), decision.rule)
      : undefined;
  return { ...decision, tool, refusal };
}

function blocked(name: Refusal['name'], tool = '', reason = ''): Refusal {
  return new Refusal(
    name,
    `The tool ${JSON.stringify(tool)} may not be offered to the model (${reason}). Leave it out.`,
  );
}
