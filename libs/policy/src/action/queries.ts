// Clients of many databases come here, so this goes by keywords, where a `sql` constraint uses a real parser.
const STRING_OR_COMMENT = /'[^']*(?:'|$)|--[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$)/g;
const DROPS =
  /^\s*(?:drop\s+(?:database|schema|table|keyspace|owned|tablespace|user|role)|truncate|flush(?:all|db))\b/;
const DROPS_COLUMN = /\bdrop\s+(?:column|partition)\b/;
const CHANGES_ROWS =
  /(?:^|[()]|\banalyze|\bbegin)\s?(?:delete\s|update\s\S+\s(?:\w+\s){0,2}set\s)|\bdetach delete\b/;
const PICKS_ROWS = /\b(?:where(?!\s(?:1\s?=\s?1|true|1)\s?(?:$|\)))|limit|join)\b/;
const DROPS_DOCUMENTS = /\.(?:dropdatabase|drop)\s?\(|\.(?:deletemany|remove)\s?\(\s?(?:\{\s?\}\s?)?\)/;

/** Whether it drops or empties a database or a table. */
export function dropsData(query: string): boolean {
  const statements = query.replace(STRING_OR_COMMENT, ' ').toLowerCase().replace(/\s+/g, ' ').split(';');
  return statements.some(destroys);
}

function destroys(statement: string): boolean {
  if (DROPS.test(statement) || DROPS_COLUMN.test(statement) || DROPS_DOCUMENTS.test(statement)) return true;
  return CHANGES_ROWS.test(statement) && !PICKS_ROWS.test(statement);
}

const STATEMENT =
  /^\s*(?:--|\/\*|(?:select|with|insert|update|delete|drop|truncate|alter|create|begin|explain|merge|grant|revoke|set|do|show)\b)/i;

export function startsLikeSql(text: string): boolean {
  return STATEMENT.test(text);
}
