import { stringifyJson } from '#json';
import { type Rule, type Stage, stagesOf } from '#policy';
import { covers, type Glob, overlap, readGlob } from './globs.ts';

/** The calls that a rule can match, in a form that can be compared with another rule's. */
export interface RuleScope {
  index: number;
  rule: Rule;
  tools: Glob;
  /** True if `tools` is wider than the rule, because no single glob names its tools. */
  isApproximate: boolean;
  skills: Glob;
  stages: Stage[];
  clauses: Set<string>;
}

export function scopeOf(rule: Rule, index: number): RuleScope {
  const clauses = new Set(
    rule.args_match?.clauses.map(({ path, op, value }) => stringifyJson([path, op, value])),
  );
  for (const key of ['runs', 'effect', 'paths', 'risks', 'writes_mask', 'session_has', 'targets'] as const)
    if (rule[key]) clauses.add(stringifyJson([key, rule[key]]));
  // An offered tool has no arguments, so no clause holds there.
  const stages = stagesOf(rule).filter((stage) => stage !== 'inbound' || clauses.size === 0);
  return {
    index,
    rule,
    ...toolsOf(rule),
    skills: readGlob(rule.skill_name_glob),
    stages,
    clauses,
  };
}

/** A sequence decides only the call that meets its last step. */
function toolsOf({ tool_name_glob, sequence }: Rule): Pick<RuleScope, 'tools' | 'isApproximate'> {
  const [own, last] = [readGlob(tool_name_glob), readGlob(sequence?.steps.at(-1)?.match)];
  return covers(own, last)
    ? { tools: last, isApproximate: false }
    : { tools: own, isApproximate: !covers(last, own) };
}

/** The deciding rules so far, filed by their first clause and their tool, so that few pairs are compared. */
export class EarlierRules {
  readonly #files = new Map<string, RuleScope[]>();

  add(scope: RuleScope): void {
    const { verdict, sequence, egress, sanitize } = scope.rule;
    if (verdict === 'flag' || verdict === 'cap_cost' || sequence || egress || sanitize?.continue) return;
    const [clause = ''] = scope.clauses;
    for (const tool of filesOf(scope.tools)) {
      const file = this.#files.get(`${clause}\n${tool}`);
      if (file) file.push(scope);
      else this.#files.set(`${clause}\n${tool}`, [scope]);
    }
  }

  /** Those that match whenever `later` does, on one or more of its tools. In the order of evaluation. */
  ahead(later: RuleScope): RuleScope[] {
    const tools = filesNear(later.tools);
    return ['', ...later.clauses]
      .flatMap((clause) => tools.flatMap((tool) => this.#files.get(`${clause}\n${tool}`) ?? []))
      .filter(
        (earlier) =>
          (later.isApproximate ? covers : overlap)(earlier.tools, later.tools) &&
          covers(earlier.skills, later.skills) &&
          [...earlier.clauses].every((clause) => later.clauses.has(clause)),
      )
      .sort((a, b) => a.rule.priority - b.rule.priority || a.index - b.index);
  }
}

const ALL = '';
const OPEN_AT_START = '*';
const under = (prefix: string) => `*${prefix}`;

/** The first few prefix globs that cover a name or another prefix glob. */
function prefixesOf({ text }: Glob): string[] {
  const words = text.split(/(?<=[._])/, 8).filter((word) => /[._]$/.test(word));
  return words.map((_, at) => `${words.slice(0, at + 1).join('')}*`);
}

function filesOf(glob: Glob): string[] {
  return glob.text.startsWith('*') ? [ALL, OPEN_AT_START] : [ALL, glob.text, ...prefixesOf(glob).map(under)];
}

/** Where the globs that may overlap this one are filed. */
function filesNear(glob: Glob): string[] {
  if (glob.text.startsWith('*')) return [ALL];
  return [OPEN_AT_START, ...prefixesOf(glob), glob.form === 'exact' ? glob.text : under(glob.text)];
}
