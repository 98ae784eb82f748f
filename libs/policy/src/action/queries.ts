import { readSql } from '../sql/read-sql.ts';

/** Not `drop index` or `drop function`, which hold no data. */
const LOSES_DATA =
  /^(?:drop(?: (?:database|schema|owned|role|table space))?|truncate|delete|update|alter|do)$/;
/** The same in Redis and MongoDB. */
const OTHER_LANGUAGES =
  /^[ \t]*flush(?:all|db)\b|\.(?:dropdatabase|drop)\s?\(|\.(?:deletemany|remove)\s?\(\s*(?:\{\s*\}\s*)?\)/im;

/** Whether it drops or empties a database or a table. */
export function dropsData(query: string): boolean {
  const { effect, statements, unread } = readSql(query);
  if (unread) return effect === 'destroy' || OTHER_LANGUAGES.test(query) || emptiesGraph(query);
  return effect === 'destroy' && statements.some((name) => LOSES_DATA.test(name));
}

function emptiesGraph(query: string): boolean {
  return /\bdetach\s+delete\b/i.test(query) && !/\b(?:where|limit)\b/i.test(query);
}

const STATEMENT =
  /^\s*(?:--|\/\*|(?:select|with|insert|update|delete|drop|truncate|alter|create|begin|explain|merge|grant|revoke|set|do|show)\b)/i;

export function startsLikeSql(text: string): boolean {
  return STATEMENT.test(text);
}
