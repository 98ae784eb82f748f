import { isJsonObject, type Json, stringifyJson } from '#json';
import { compileClause } from '#policy';
import { PLACEHOLDER, readPath } from './paths.ts';
import type { PresentSettings } from './schema.ts';

const MAX_QUOTED = 1000;

/** A rule's `when` reads the whole data. Its text quotes only what the agent may see. */
export function compileGuidance(rules: NonNullable<PresentSettings['rules']>) {
  const compiled = rules.map(({ when, text }) => ({ tests: when?.clauses.map(compileClause) ?? [], text }));
  return (whole: Json | undefined, visible: Json | undefined): string[] =>
    compiled
      .filter(({ tests }) => tests.every((test) => test(whole)))
      .map(({ text }) =>
        text.replace(PLACEHOLDER, (_, path: string) =>
          oneLine(valueAt(visible, path.trim())).slice(0, MAX_QUOTED).toWellFormed(),
        ),
      );
}

/** A row for each item of the data, or of its first list; or else one row. */
export function markdownTable(data: Json, columns: readonly string[]): string {
  const isRow = columns.some((column) => valueAt(data, column) !== undefined) && !Array.isArray(data);
  const list =
    isRow || !isJsonObject(data) ? data : Object.values(data).find((member) => Array.isArray(member));
  const rows = Array.isArray(list) ? list : [data];
  const line = (cells: readonly string[]) => `| ${cells.map(escapeMarkdown).join(' | ')} |`;
  const paths = columns.map((column) => readPath(column) ?? []);
  const body = rows.map((row) => line(paths.map((path) => oneLine(follow(row, path)))));
  return [line(columns), `|${' --- |'.repeat(columns.length)}`, ...body].join('\n');
}

function valueAt(data: Json | undefined, path: string): Json | undefined {
  return follow(data, readPath(path) ?? []);
}

function follow(
  value: Json | undefined,
  [step, ...rest]: NonNullable<ReturnType<typeof readPath>>,
): Json | undefined {
  if (step === undefined) return value;
  if (Array.isArray(value)) {
    const found = value.map((item) => follow(item, [step, ...rest])).filter((item) => item !== undefined);
    return found.length > 0 ? found : undefined;
  }
  if (!isJsonObject(value)) return undefined;
  if (typeof step === 'symbol') return follow(Object.values(value), rest);
  return Object.hasOwn(value, step) ? follow(value[step], rest) : undefined;
}

function oneLine(value: Json | undefined): string {
  if (value === undefined) return '';
  return (typeof value === 'string' ? value : stringifyJson(value)).replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');
}

function escapeMarkdown(text: string): string {
  return text.replace(/[\\|`*_[\]<>&~]/g, '\\$&');
}
