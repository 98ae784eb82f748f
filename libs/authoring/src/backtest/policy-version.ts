import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { stringifyJson } from '#json';
import {
  type CompiledPolicy,
  type CompiledRule,
  compilePolicy,
  isFlowRule,
  type StoredPolicy,
} from '#policy';

/** Digests of all that a policy says of one tool. Two policies with the same digest give its calls the same verdicts. */
interface Digests {
  all: string;
  egress: string;
}

/** One version of a policy, in a form in which it can be compared with another. */
export class PolicyVersion {
  readonly compiled: CompiledPolicy;
  readonly #meanings = new Map<number, { conditions: string; whole: string }>();
  readonly #digests = new LRUCache<string, Digests>({ max: 10_000 });

  constructor(policy: StoredPolicy) {
    this.compiled = compilePolicy(policy);
    for (const rule of policy.rules) {
      const { skill_name_glob, args_match, verdict, sanitize, egress, cap_cost_cents, sequence } = rule;
      const conditions = stringifyJson([
        skill_name_glob,
        args_match,
        rule.runs,
        rule.effect,
        rule.paths,
        rule.risks,
        rule.writes_mask,
        rule.session_has,
        rule.targets && [policy.known_targets ?? []],
        isFlowRule(rule) && policy.conversation,
      ]);
      const whole = stringifyJson([conditions, verdict, sanitize, egress, cap_cost_cents, sequence]);
      this.#meanings.set(rule.id, { conditions, whole });
    }
  }

  /** The same for two rules that match the same calls of a tool that both name. */
  conditionsOf({ ref }: CompiledRule): string | undefined {
    return this.#meanings.get(ref.id)?.conditions;
  }

  digestsFor(tool: string): Digests {
    let digests = this.#digests.get(tool);
    if (!digests) this.#digests.set(tool, (digests = this.#digest(tool)));
    return digests;
  }

  #digest(tool: string): Digests {
    const { rules, defaultVerdict, egressDefault, shadowMode } = this.compiled;
    const { mcp, caps, egress } = rules.forTool(tool);
    const meaning = (list: readonly CompiledRule[]) =>
      list.filter(({ verdict }) => verdict !== 'flag').map(({ ref }) => this.#meanings.get(ref.id)?.whole);
    const digest = (...parts: unknown[]) => hash('sha256', stringifyJson(parts));
    const ofEgress = digest(meaning(egress), egressDefault);
    return {
      egress: ofEgress,
      all: digest(ofEgress, meaning(mcp), meaning(caps), defaultVerdict, shadowMode),
    };
  }
}
