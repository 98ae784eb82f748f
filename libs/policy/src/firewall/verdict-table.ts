type Stage = 'inbound' | 'response' | 'mcp' | 'egress' | 'result';

interface VerdictProperties {
  /** Of the verdicts that one call gets, the strictest wins. Shadow mode turns all above `audit` into `audit`. */
  strictness: number;
  /** What happens to the call. A rule whose effect is `none` does not end the search for the first match. */
  effect: 'run' | 'hold' | 'refuse' | 'none';
  /** Where a rule that names no stage applies. Only a deny covers `egress`: allowing a tool allows no destination. */
  defaultStages: readonly Stage[];
  /** Where it could have no effect, so that the schema refuses the rule. */
  invalidStages: readonly Stage[];
  /** If so it is a deny at `inbound`, where a tool is only offered. */
  needsArguments: boolean;
}

const PLAIN = {
  defaultStages: ['inbound', 'response', 'mcp'],
  invalidStages: [],
  needsArguments: false,
} as const;
const TOO_LATE = ['response', 'egress', 'result'] as const;

/** Every verdict that a rule may have. Other code asks this table, and does not list verdicts. */
export const VERDICTS = {
  allow: { ...PLAIN, strictness: 0, effect: 'run' },
  audit: { ...PLAIN, strictness: 1, effect: 'run' },
  flag: { ...PLAIN, strictness: 0, effect: 'none' },
  deny: { ...PLAIN, strictness: 4, effect: 'refuse', defaultStages: [...PLAIN.defaultStages, 'egress'] },
  sanitize: { ...PLAIN, strictness: 2, effect: 'run', needsArguments: true },
  pending_approval: {
    strictness: 3,
    effect: 'hold',
    defaultStages: ['response', 'mcp'],
    invalidStages: TOO_LATE,
    needsArguments: true,
  },
  cap_cost: {
    ...PLAIN,
    strictness: 0,
    effect: 'none',
    defaultStages: ['inbound', 'mcp'],
    invalidStages: TOO_LATE,
  },
} as const satisfies Record<string, VerdictProperties>;

export type RuleVerdict = keyof typeof VERDICTS;

/** A verdict that a call can get. */
export type Verdict = {
  [Name in RuleVerdict]: (typeof VERDICTS)[Name]['effect'] extends 'none' ? never : Name;
}[RuleVerdict];

export const RULE_VERDICTS = Object.keys(VERDICTS) as RuleVerdict[];

export function decidesCall(verdict: RuleVerdict): verdict is Verdict {
  return VERDICTS[verdict].effect !== 'none';
}

export function isStricter(verdict: Verdict, than: Verdict): boolean {
  return VERDICTS[verdict].strictness > VERDICTS[than].strictness;
}
