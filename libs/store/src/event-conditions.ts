/** Adds a value to a query, and gives its placeholder. */
type Bind = (value: unknown) => string;

export const EVENT_COLUMNS = ['session_id', 'call_id', 'sub', 'tool_name'] as const;

export interface EventConditions extends Partial<Record<(typeof EVENT_COLUMNS)[number], string>> {
  /** In these, `*` stands for any text. No index helps with them. */
  globs?: Partial<Record<'session_id' | 'sub' | 'tool_name', string>>;
  /** The id of a `flag` rule that matched, or a glob for its label. */
  flag?: string;
  /** The rule that decided, in digits. */
  rule_id?: string;
}

const JSON_TEXT = String.raw`(?:[^"\\]|\\.)*`;

/** The SQL conditions on a row of `events`. */
export function eventConditions(
  { globs = {}, flag, rule_id, ...exact }: EventConditions,
  bind: Bind,
): string[] {
  const conditions = EVENT_COLUMNS.flatMap((column) =>
    exact[column] === undefined ? [] : `${column} = ${bind(exact[column])}`,
  );
  for (const [column, glob] of Object.entries(globs))
    conditions.push(`${column} LIKE ${bind(glob.replace(/[\\%_]/g, '\\$&').replaceAll('*', '%'))}`);
  if (flag !== undefined) conditions.push(`body LIKE '%"flagged_by":[%'`);
  if (flag !== undefined && flag !== '*') conditions.push(`body ~ ${bind(flagPattern(flag))}`);
  if (rule_id !== undefined) conditions.push(`body ~ ${bind(`"rule_id":${rule_id}[,}]`)}`);
  return conditions;
}

// The body is searched as text, because Postgres cannot read JSON that has `\u0000` in it.
function flagPattern(flag: string): string {
  const label = JSON.stringify(flag)
    .replace(/[\\^$.|?+()[\]{}]/g, '\\$&')
    .replace(/\*+/g, JSON_TEXT);
  const byLabel = String.raw`"flag_labels":\[(?:"${JSON_TEXT}",)*${label}[],]`;
  return /^\d+$/.test(flag) ? String.raw`"flagged_by":\[(?:\d+,)*${flag}[],]|${byLabel}` : byLabel;
}
