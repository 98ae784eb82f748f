import type { Json } from '#json';
import { valid } from '../validation.ts';
import type { Clause } from './clause-schema.ts';
import { stringsIn } from '../call/arguments.ts';
import { compileOperator, isOneOf, type ValueTest } from './clause.ts';
import { readJsonPath, valueAt } from './json-path.ts';
import { compileTextScreen, type TextClause } from './text-screen.ts';

/** Gives the clauses that may hold. Those that it leaves out do not. */
export type Screen = (value: Json | undefined) => readonly Clause[];

const NONE: readonly never[] = [];

/** Tests many clauses at once. */
export function compileScreen(clauses: readonly Clause[]): Screen {
  const alike = new Map<string, [Clause, ...Clause[]]>();
  for (const clause of clauses) {
    const key = `${clause.op} ${clause.path}`;
    const group = alike.get(key);
    if (group) group.push(clause);
    else alike.set(key, [clause]);
  }
  const screens = [...alike.values()].map(screenAlike);
  return (value) => {
    let candidates: Clause[] | undefined;
    for (const screen of screens) for (const clause of screen(value)) (candidates ??= []).push(clause);
    return candidates ?? NONE;
  };
}

/** The clauses have one operator and one path. */
function screenAlike(clauses: [Clause, ...Clause[]]): Screen {
  const path = valid(readJsonPath(clauses[0].path));
  if (!clauses.every(readsText)) {
    const mayHold = anyOf(clauses);
    return (root) => (mayHold(valueAt(root, path)) ? clauses : NONE);
  }
  const screen = compileTextScreen(clauses);
  if (path.length === 0) return (root) => screen(stringsIn(root));
  return (root) => {
    const value = valueAt(root, path);
    return typeof value === 'string' ? screen([value]) : NONE;
  };
}

function readsText(clause: Clause): clause is TextClause {
  return clause.op === 'regex' || clause.op === 'contains';
}

function anyOf(clauses: readonly Clause[]): ValueTest {
  const listed = clauses.flatMap(({ op, value }) => (op === 'in' ? value : op === 'eq' ? [value] : []));
  if (listed.length > 0) return isOneOf(listed);
  const tests = clauses.map(compileOperator);
  return (value) => tests.some((test) => test(value));
}
