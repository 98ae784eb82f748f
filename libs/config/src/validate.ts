import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { isJsonObject } from '#json';
import type { Path, UnplacedFault } from './faults.ts';

/** Checks a value, and words each issue for the author of a YAML file. */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  path: Path,
): { data?: T; problems: UnplacedFault[] } {
  const result = schema.safeParse(value, { error: reword });
  if (result.success) return { data: result.data, problems: [] };
  return { problems: result.error.issues.flatMap((issue) => problemsOf(issue, path)) };
}

export function unknownKey(parent: Path, key: string, known: readonly string[]): UnplacedFault {
  return { path: [...parent, key], message: `unknown key${hint(key, known)}` };
}

// A finished issue no longer knows its schema, so the keys that were allowed are noted on the way.
const allowedInsteadOf = new WeakMap<string[], string[]>();

const KINDS: Record<string, string> = {
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  array: 'a list',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

function reword(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    allowedInsteadOf.set(issue.keys, Object.keys(issue.inst.shape));
  } else if (issue.input === undefined) {
    return 'is required';
  } else if (issue.code === 'invalid_type') {
    const isQuoted = typeof issue.input === 'string' && /^(-?[\d.]+|true|false)$/.test(issue.input);
    const why = isQuoted ? '; in quotes, or from a variable, it is text' : '';
    return `must be ${KINDS[issue.expected] ?? issue.expected}${why}`;
  } else if (issue.code === 'invalid_value') {
    return unknownValue(issue.input, issue.values);
  } else if (issue.code === 'invalid_union' && issue.discriminator && Array.isArray(issue['options'])) {
    const written = isJsonObject(issue.input) ? issue.input[issue.discriminator] : undefined;
    return written === undefined ? 'is required' : unknownValue(written, issue['options']);
  }
  return undefined;
}

function unknownValue(written: unknown, known: readonly unknown[]): string {
  return `unknown value${hint(typeof written === 'string' ? written : '', known.map(String))}`;
}

function problemsOf(issue: z.core.$ZodIssue, parent: Path): UnplacedFault[] {
  const path = [...parent, ...issue.path.map((step) => (typeof step === 'number' ? step : String(step)))];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => unknownKey(path, key, allowedInsteadOf.get(issue.keys) ?? []));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => problemsOf(inner, path));
  if (issue.code === 'invalid_union') {
    // The author meant the form that at least has the right type.
    const meant = issue.errors.find(
      (form) => !form.some((each) => each.code === 'invalid_type' && !each.path.length),
    );
    if (meant) return meant.flatMap((inner) => problemsOf(inner, path));
  }
  return [{ path, message: issue.message, isWrongType: issue.code === 'invalid_type' }];
}

function hint(written: string, known: readonly string[]): string {
  const choices = known.filter(Boolean);
  if (choices.length === 0) return '';
  const word = written === 'mcpServers' ? 'connectors' : written.toLowerCase();
  const nearest = closest(word, choices);
  return distance(word, nearest) <= Math.max(2, nearest.length / 3)
    ? `; did you mean "${nearest}"?`
    : `; expected one of ${choices.join(', ')}`;
}
