import { Ajv, type ErrorObject, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import RE2 from 're2';
import { ExactNumber, isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { canonicalJson } from '#seal';

/** No faults means that the value fits. */
export type SchemaCheck = (value: Json) => readonly ErrorObject[];

export interface SchemaOptions {
  /** For a schema that a person wrote here: an unknown keyword or a pattern that RE2 refuses is then a fault. */
  picky?: boolean;
  allErrors?: boolean;
}

const NONE: readonly ErrorObject[] = [];

/** Compiles a JSON Schema in the dialect that it names, or else 2020-12. Throws if it is not one. */
export function compileSchema(
  { $schema: dialect, ...schema }: JsonObject,
  options: SchemaOptions = {},
): SchemaCheck {
  const { picky = false, allErrors = false } = options;
  const Dialect =
    typeof dialect !== 'string'
      ? Ajv2020
      : /draft-0/.test(dialect)
        ? Ajv
        : /2019/.test(dialect)
          ? Ajv2019
          : Ajv2020;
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
  const validate = ajv.compile(byValue(schema) as object);
  if ('$async' in validate) throw new Error('"$async" is not a JSON Schema keyword');
  return (value) => (validate(byValue(value)) ? NONE : (validate.errors ?? NONE));
}

function compilePattern(pattern: string, picky: boolean) {
  try {
    return new RE2(pattern, 'u');
  } catch (error) {
    if (picky) throw error;
    // What RE2 cannot express is left to the tool. Ajv tells patterns apart by how they print.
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
