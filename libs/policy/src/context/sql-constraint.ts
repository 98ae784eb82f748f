import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#refusal';
import { z } from 'zod';
import { foldName, isAmong, visitArguments } from '../call/arguments.ts';
import { isHarmless } from '../sql/built-ins.ts';
import { readSql } from '../sql/read-sql.ts';
import type { SqlName } from '../sql/reading.ts';
import { CHECKABLE_STATEMENTS } from '../sql/statements.ts';
import { type Constraint, needsNothing, nothingToCheck } from './constraint.ts';

const SQL_NAME = /^(?:sql|query|queries|statements?|sql_?(?:query|statement|text))$/;

/** These take a query or a table's name as a string, or change `search_path`, so no list of tables would hold. */
const HIDES_TABLES =
  /(?:^|\.)(?:(?:query|table|cursor|schema|database)_to_xml\w*|dblink\w*|crosstab\d?|connectby|ts_stat|ts_rewrite|set_config)$/;

export const sqlSchema = z.strictObject({
  dialect: z.enum(['postgres']).default('postgres').describe('The database that runs the SQL'),
  statements: z
    .array(z.enum([...CHECKABLE_STATEMENTS, ...CHECKABLE_STATEMENTS.map((name) => name.toUpperCase())]))
    .default(['select'])
    .describe('Every statement must be of one of these kinds, at any depth'),
  tables: z
    .array(
      z
        .string()
        .regex(/^(?:[^."*]+\.)?(?:[^."*]+|\*)$/, 'write table, schema.table or schema.*, with no SQL quotes'),
    )
    .optional()
    .describe('Every table and view must be listed. If not set, any is allowed'),
  functions: z
    .array(
      z
        .string()
        .regex(/^(?:[^."*(]+\.)?[^."*(]+$/, 'write name or schema.name, with no wildcard, quotes or brackets')
        .refine(
          (name) => !HIDES_TABLES.test(name),
          'cannot be allowed: it reaches tables that a query does not name',
        ),
    )
    .optional()
    .describe(
      'The functions, operators and types to allow besides the built-in ones that have no side effect',
    ),
});

interface SqlSettings {
  sql?: z.infer<typeof sqlSchema>;
  sql_args?: readonly string[];
}

export function sqlConstraint({ sql, sql_args }: SqlSettings): Constraint | undefined {
  if (!sql) return undefined;
  const statements = new Set(sql.statements.map((name) => name.toLowerCase()));
  const allowsTable = sql.tables ? nameList(sql.tables) : () => true;
  const listsFunction = nameList(sql.functions ?? []);
  const holdsSql = sql_args
    ? (name: string) => isAmong(sql_args, name)
    : (name: string) => SQL_NAME.test(name);

  function check(query: Json): Refusal | undefined {
    if (typeof query !== 'string') return refuse('The SQL cannot be checked', 'it is not a string');
    const reading = readSql(query);
    if (reading.unread) return refuse('The SQL cannot be read as PostgreSQL', reading.unread);
    const statement = reading.statements.find((name) => !statements.has(name));
    if (statement) return refuse('A statement in the SQL is not allowed', statement.toUpperCase());
    const table = reading.tables.find((name) => !allowsTable(name));
    if (table) return refuse('A table in the SQL is not allowed', written(table));
    const called = reading.functions.find((name) => !isHarmless(name) && !listsFunction(name));
    return called && refuse('A function, operator or type in the SQL is not allowed', written(called));
  }

  return (args, call) => {
    const queries = queriesIn(args, holdsSql);
    if (queries.length === 0 && !needsNothing(call, sql_args)) {
      return new Refusal('SQL_NOT_ALLOWED', nothingToCheck('SQL', 'sql_args'));
    }
    for (const query of queries) {
      const refusal = check(query);
      if (refusal) return refusal;
    }
    return undefined;
  };
}

function queriesIn(args: JsonObject, holdsSql: (name: string) => boolean): Json[] {
  const queries: Json[] = [];
  visitArguments(args, (name, value) => {
    if (!holdsSql(name) || value === null || Array.isArray(value)) return true;
    // As in `statements: [{ sql, params }]`.
    if (isJsonObject(value) && Object.keys(value).map(foldName).some(holdsSql)) return true;
    queries.push(value);
    return false;
  });
  return queries;
}

function nameList(entries: readonly string[]): (name: SqlName) => boolean {
  const listed = new Set(
    entries.map((entry) => {
      const parts = entry.split('.');
      const name = parts.at(-1) ?? '';
      return `${schemaOf({ schema: parts.at(-2), name })}\0${name}`;
    }),
  );
  return (name) => listed.has(`${schemaOf(name)}\0${name.name}`) || listed.has(`${schemaOf(name)}\0*`);
}

/** As the default `search_path` finds it. Every table of `pg_catalog`, which is searched first, starts with `pg_`. */
function schemaOf({ schema, name }: SqlName): string {
  return schema ?? (name.startsWith('pg_') ? 'pg_catalog' : 'public');
}

function written({ schema, name }: SqlName): string {
  return schema === undefined ? name : `${schema}.${name}`;
}

/** `detail` may quote the query, so the agent gets it and the event does not. */
function refuse(reason: string, detail: string): Refusal {
  return new Refusal('SQL_NOT_ALLOWED', `${reason}: ${detail}.`, {}, `${reason}.`);
}
