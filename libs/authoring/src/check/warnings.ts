import { type Rule, RULE_PRESETS, type Stage, VERDICTS } from '#policy';
import { EarlierRules, type RuleScope, scopeOf } from './earlier-rules.ts';
import { covers, type Glob, overlap, readGlob } from './globs.ts';

export interface Warning {
  rule_index: number;
  message: string;
}

const PRESET_LABELS = new Set(RULE_PRESETS.flatMap(({ rules }) => rules.map(({ label }) => label)));

const BLOCKS_INBOUND =
  'A sanitize rule with no stage is a deny at stage inbound, where an offered tool has no arguments to clean. Give it "stage: mcp".';

/** What is valid in a list of rules, but unlikely to be meant. `knownTools` are names or globs; none turns that check off. */
export function warningsFor(rules: readonly Rule[], knownTools: readonly string[]): Warning[] {
  const isKnown = knownAmong(knownTools.map(readGlob));
  const earlier = new EarlierRules();
  const warnings: Warning[] = [];
  for (const scope of rules.map(scopeOf).sort((a, b) => a.rule.priority - b.rule.priority)) {
    const ahead = earlier
      .ahead(scope)
      .filter((rule) => scope.stages.some((stage) => hides(rule, scope, stage)));
    // Two presets may deny the same thing.
    const isRepeated = [scope, ...ahead].every(({ rule }) => PRESET_LABELS.has(rule.label));
    const messages = [
      hiddenDeny(scope, ahead) ?? (isRepeated ? undefined : unreachable(scope, ahead)),
      blocksInbound(scope, ahead),
      allowsWholeLine(scope.rule),
    ];
    // The presets name tools that most workspaces do not have.
    if (!PRESET_LABELS.has(scope.rule.label)) messages.push(...unknownTools(scope.rule, isKnown));
    for (const message of messages) if (message) warnings.push({ rule_index: scope.index, message });
    // A rule that is itself hidden everywhere hides nothing.
    if (!scope.stages.every((stage) => coverAt(stage, scope, ahead))) earlier.add(scope);
  }
  return warnings.sort((a, b) => a.rule_index - b.rule_index);
}

function hides({ stages, rule }: RuleScope, later: RuleScope, stage: Stage): boolean {
  // Caps take no part in first-match order. An egress rule can still match the address of a name that was allowed.
  if (later.rule.verdict === 'cap_cost' || (later.rule.egress && rule.verdict !== 'deny')) return false;
  return stages.includes(stage);
}

function coverAt(stage: Stage, later: RuleScope, ahead: RuleScope[]): RuleScope | undefined {
  return ahead.find((earlier) => earlier.stages.includes(stage) && covers(earlier.tools, later.tools));
}

/** Where a call is stopped. The other stages of a rule that names none come before or after. */
const mainStage = ({ rule }: RuleScope): Stage => rule.stage || 'mcp';

function unreachable(later: RuleScope, ahead: RuleScope[]): string | undefined {
  const stage = mainStage(later);
  const cover = coverAt(stage, later, ahead);
  if (!cover) return undefined;
  return `Unreachable at stage ${stage}: ${nameOf(cover)} comes first, and matches every call that this rule does.`;
}

function hiddenDeny(later: RuleScope, ahead: RuleScope[]): string | undefined {
  if (later.rule.verdict !== 'deny') return undefined;
  const stage = mainStage(later);
  const [first] = ahead.filter((earlier) => earlier.stages.includes(stage) && !isException(earlier, later));
  if (!first || VERDICTS[first.rule.verdict].effect !== 'run') return undefined;
  const which = covers(first.tools, later.tools) ? '' : ` for the tools that "${first.tools.text}" matches`;
  return `This deny is hidden at stage ${stage}${which}: ${nameOf(first)} comes first, with the verdict ${first.rule.verdict}.`;
}

/** A rule for a few tools, followed by a deny for more tools, is the usual way to write an exception. */
function isException(earlier: RuleScope, { tools, clauses, rule }: RuleScope): boolean {
  return (
    clauses.size === 0 && !rule.sequence && covers(tools, earlier.tools) && !covers(earlier.tools, tools)
  );
}

function blocksInbound(scope: RuleScope, ahead: RuleScope[]): string | undefined {
  const { rule, stages } = scope;
  const blocks = rule.verdict === 'sanitize' && !rule.stage && stages.includes('inbound');
  return blocks && !coverAt('inbound', scope, ahead) ? BLOCKS_INBOUND : undefined;
}

function allowsWholeLine({ runs, verdict }: Rule): string | undefined {
  if (!runs || (verdict !== 'allow' && verdict !== 'audit')) return undefined;
  return `This rule lets through the whole of any line that runs "${runs[0]}", whatever else the line runs. To allow only certain commands, use command_allowlist.`;
}

function unknownTools({ tool_name_glob = '', sequence }: Rule, isKnown: (glob: string) => boolean): string[] {
  const globs = new Set([tool_name_glob, ...(sequence?.steps.map(({ match }) => match) ?? [])]);
  return [...globs].filter((glob) => !isKnown(glob)).map((glob) => `"${glob}" matches no known tool.`);
}

function knownAmong(known: Glob[]): (glob: string) => boolean {
  const names = new Set(known.map(({ text }) => text));
  const wildcards = known.filter(({ form }) => form !== 'exact');
  return (text) => {
    if (known.length === 0 || names.has(text)) return true;
    const glob = readGlob(text);
    return (glob.form === 'exact' ? wildcards : known).some((tool) => overlap(glob, tool));
  };
}

function nameOf({ rule: { label, priority }, tools }: RuleScope): string {
  return label ? `the rule "${label}"` : `the rule for "${tools.text}" with priority ${priority}`;
}
