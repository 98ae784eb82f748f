import { type NameTest, wildcardTest } from '../glob.ts';
import type { CompiledRule } from './rule.ts';
import type { Stage } from './schema.ts';

/** Caps stand apart, since they take no part in first-match order. */
export type RulesByStage = Readonly<Record<Stage | 'caps', readonly CompiledRule[]>>;

// Agents choose the names, so what is remembered has a budget, in about the bytes it takes.
const MEMORY_BUDGET = 8 * 1024 * 1024;
const BYTES_PER_NAME = 400;
const BYTES_PER_RULE = 32;

/** Finds the rules that name a tool, in order, without looking at the others. */
export class RuleIndex {
  private readonly exact = new Map<string, CompiledRule[]>();
  private readonly wildcards: { matches: NameTest; rules: CompiledRule[] }[] = [];
  private readonly remembered = new Map<string, RulesByStage>();
  private spent = 0;

  constructor(all: readonly CompiledRule[]) {
    for (const rule of all) {
      const sameGlob = this.exact.get(rule.toolGlob);
      if (sameGlob) sameGlob.push(rule);
      else this.exact.set(rule.toolGlob, [rule]);
    }
    for (const [glob, rules] of this.exact) {
      const matches = wildcardTest(glob);
      if (!matches) continue;
      this.wildcards.push({ matches, rules });
      this.exact.delete(glob);
    }
  }

  forTool(tool: string): RulesByStage {
    return this.remembered.get(tool) ?? this.collect(tool);
  }

  private collect(tool: string): RulesByStage {
    const rules = this.wildcards
      .filter(({ matches }) => matches(tool))
      .flatMap((wildcard) => wildcard.rules)
      .concat(this.exact.get(tool) ?? [])
      .sort((a, b) => a.rank - b.rank);
    const at = (stage: Stage) =>
      rules.filter((rule) => rule.verdict !== 'cap_cost' && rule.stages.includes(stage));
    const byStage = {
      inbound: at('inbound'),
      response: at('response'),
      mcp: at('mcp'),
      egress: at('egress'),
      result: at('result'),
      caps: rules.filter((rule) => rule.verdict === 'cap_cost'),
    };

    if (this.spent > MEMORY_BUDGET) {
      this.remembered.clear();
      this.spent = 0;
    }
    this.spent += BYTES_PER_NAME + 2 * tool.length + BYTES_PER_RULE * rules.length;
    this.remembered.set(tool, byStage);
    return byStage;
  }
}
