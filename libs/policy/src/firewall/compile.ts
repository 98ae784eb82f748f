import type { FlowPolicy } from '../flow/call-flow.ts';
import { KnownTargets } from '../flow/known-targets.ts';
import { type CompiledSequence, compileSequences } from '../sequence/compile.ts';
import { RuleIndex } from './rule-index.ts';
import { compileRule, isFlowRule } from './rule.ts';
import type { StoredPolicy } from './schema.ts';

export interface CompiledPolicy {
  readonly id: number;
  readonly name: string;
  readonly version: number;
  readonly shadowMode: boolean;
  readonly defaultVerdict: StoredPolicy['default_verdict'];
  /** The default applies to destinations only where an egress rule could allow one. */
  readonly egressDefault: StoredPolicy['default_verdict'];
  readonly rules: RuleIndex;
  /** For the masks of a connector's own secrets. Undefined unless a rule has `writes_mask`. */
  readonly maskTag: string | undefined;
  /** For another thread to compile. */
  readonly source: StoredPolicy;
  /** The policy with only its rules of stage `result`, for another thread to compile. */
  readonly resultStage: StoredPolicy;
  /** Undefined unless a rule has `session_has` or `targets`. No label is then kept. */
  readonly flow: FlowPolicy | undefined;
  readonly sequences: readonly CompiledSequence[];
  readonly inlineSequences: readonly CompiledSequence[];
}

export function compilePolicy(policy: StoredPolicy): CompiledPolicy {
  const ordered = policy.rules.toSorted((a, b) => a.priority - b.priority);
  const allowsEgress = ordered.some((rule) => rule.stage === 'egress' && rule.verdict === 'allow');
  const sequences = compileSequences(policy.rules);
  return {
    id: policy.id,
    name: policy.name,
    version: policy.version,
    shadowMode: policy.shadow_mode,
    defaultVerdict: policy.default_verdict,
    egressDefault: allowsEgress ? policy.default_verdict : 'allow',
    rules: new RuleIndex(ordered.map((rule, rank) => compileRule(rule, rank, policy))),
    maskTag: ordered.some(({ writes_mask }) => writes_mask) ? policy.mask_tag : undefined,
    source: policy,
    resultStage: { ...policy, rules: policy.rules.filter(({ stage }) => stage === 'result') },
    flow: ordered.some(isFlowRule)
      ? {
          known: new KnownTargets(policy.known_targets ?? []),
          readsTargets: ordered.some(({ targets }) => targets),
        }
      : undefined,
    sequences,
    inlineSequences: sequences.filter(({ inline }) => inline),
  };
}
