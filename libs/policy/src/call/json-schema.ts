import { Ajv, type ErrorObject, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { ExactNumber, isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { canonicalJson } from '#seal';
import { compileRe2 } from '../pattern.ts';
import { checkableSchema, DESCENT } from './checkable-schema.ts';

/** No faults means that the value fits. */
export type SchemaCheck = (value: Json) => readonly ErrorObject[];

export interface SchemaOptions {
  /** For a schema that a person wrote here: an unknown keyword or a pattern that RE2 refuses is then a fault. */
  picky?: boolean;
  allErrors?: boolean;
}

const NONE: readonly ErrorObject[] = [];

/** A check may go a level deeper this often, and once more for each character of the value. */
const FREE_DESCENTS = 20_000;

/** The one fault of a value that is not checked to its end. A recursive union can double the work at each level. */
export const TOO_COSTLY: readonly ErrorObject[] = [
  { instancePath: '', schemaPath: '', keyword: DESCENT, params: {}, message: 'must be nested less deeply' },
];

class OutOfDescents extends Error {}

/** Compiles a JSON Schema in the dialect that it names, or else 2020-12. Throws if it is not one. */
export function compileSchema(
  { $schema: dialect, ...schema }: JsonObject,
  options: SchemaOptions = {},
): SchemaCheck {
  const { picky = false, allErrors = false } = options;
  const Dialect = dialectOf(dialect, schema);
  // An agent chooses the text that a pattern runs on.
  const regExp = Object.assign((pattern: string) => compilePattern(pattern, picky), { code: 're2' });
  const settings: Options = {
    strict: false,
    strictSchema: picky,
    validateSchema: picky,
    meta: picky,
    logger: false,
  };
  const ajv = new Dialect({
    ...settings,
    allErrors,
    verbose: allErrors,
    validateFormats: false,
    // In binary, 19.99 is not quite a multiple of 0.01.
    multipleOfPrecision: 6,
    ownProperties: true,
    code: { regExp },
  });
  // Ajv's own check of this keyword compares every pair of items.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    schemaType: 'boolean',
    errors: false,
    validate: (wanted: boolean, items: Json[]) =>
      !wanted || new Set(items.map((item) => canonicalJson(item))).size === items.length,
  });
  if (!picky) ajv.removeKeyword('id');
  let [descents, allowed, checked]: [number, number, Json] = [0, 0, null];
  ajv.addKeyword({
    keyword: DESCENT,
    before: '$ref',
    errors: false,
    validate: () => {
      if (++descents === FREE_DESCENTS) allowed += stringifyJson(checked).length;
      if (descents > allowed) throw new OutOfDescents();
      return true;
    },
  });
  const plain = byValue(schema) as JsonObject;
  const validate = ajv.compile((picky ? plain : checkableSchema(plain)) as object);
  if ('$async' in validate) throw new Error('"$async" is not a JSON Schema keyword');
  return (value) => {
    descents = 0;
    allowed = FREE_DESCENTS;
    checked = value;
    try {
      return validate(byValue(value)) ? NONE : (validate.errors ?? NONE);
    } catch (error) {
      if (error instanceof OutOfDescents) return TOO_COSTLY;
      throw error;
    } finally {
      checked = null;
    }
  };
}

function dialectOf(named: Json | undefined, schema: JsonObject) {
  // Some generators name none, and write a tuple as draft 7 did.
  if (typeof named !== 'string') return stringifyJson(schema).includes('"items":[{') ? Ajv2019 : Ajv2020;
  if (/draft-0/.test(named)) return Ajv;
  return /2019/.test(named) ? Ajv2019 : Ajv2020;
}

function compilePattern(pattern: string, picky: boolean) {
  try {
    return compileRe2(pattern, 'u');
  } catch (error) {
    if (picky) throw error;
    // Met only where a `$ref` leads outside the known keywords. Ajv tells patterns apart by how they print.
    return { test: () => true, toString: () => pattern };
  }
}

/** A schema compares numbers by value, however they were spelled. */
function byValue(value: Json): unknown {
  return hasExactNumber(value) ? JSON.parse(stringifyJson(value)) : value;
}

function hasExactNumber(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.some(hasExactNumber);
  if (!isJsonObject(value)) return value instanceof ExactNumber;
  for (const key in value) if (hasExactNumber(value[key])) return true;
  return false;
}
