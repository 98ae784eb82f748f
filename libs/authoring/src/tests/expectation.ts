import { isJsonObject, stringifyJson } from '#json';
import type { Decision } from '#policy';
import type { TestCall } from './schema.ts';

type RuleRef = Decision['flags'][number];

export interface ActualResult
  extends Partial<Omit<Decision, 'verdict' | 'flags'>>, Pick<Decision, 'verdict' | 'flags'> {
  code?: number;
  result?: unknown;
  /** The sequence rules that the call completes. */
  matches?: RuleRef[];
}

/** How a result differs from what its test expects, or undefined if it does not. */
export function differenceOf({ is, has }: TestCall, actual: ActualResult): string | undefined {
  const { verdict, code = actual.refusal?.code, rule, reason } = actual;
  if (is !== verdict && is !== code) {
    const why = rule?.label ? `the rule "${rule.label}"` : reason;
    return `expected ${is}, got ${verdict}${code ? ` ${code}` : ''}${why ? ` (${why})` : ''}`;
  }
  const like = (expected: unknown, { id, label }: RuleRef) =>
    typeof expected === 'number' ? id : (label ?? id);
  const found: Record<string, unknown> = {
    ...actual,
    rule: rule ? like(has.rule, rule) : null,
    flags: actual.flags.map((flag, at) => like(has.flags?.[at], flag)),
    matches: (actual.matches ?? []).map((match, at) => like(has.matches?.[at], match)),
    labels: actual.flow?.returns ?? [],
    unknown_targets: actual.flow?.cause?.unknown.map(({ text }) => text) ?? [],
    max_response_size: actual.maxResponseSize,
    rate_limits: actual.rateLimits,
  };
  const differences = Object.entries(has)
    .filter(([key, expected]) => !includes(found[key], expected))
    .map(
      ([key, expected]) =>
        `expected ${key} ${stringifyJson(expected)}, got ${stringifyJson(found[key] ?? null)}`,
    );
  return differences.join('; ') || undefined;
}

/** A mapping may have more keys than were expected. A list must have just its items. */
function includes(found: unknown, expected: unknown): boolean {
  if (Array.isArray(expected)) {
    return (
      Array.isArray(found) &&
      found.length === expected.length &&
      expected.every((item, at) => includes(found[at], item))
    );
  }
  if (!isJsonObject(expected)) return stringifyJson(found) === stringifyJson(expected);
  return isJsonObject(found) && Object.entries(expected).every(([key, value]) => includes(found[key], value));
}
