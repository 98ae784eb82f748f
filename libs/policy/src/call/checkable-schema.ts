import RE2 from 're2';
import { isJsonObject, type Json, type JsonObject } from '#json';

/** Our keyword, on each subschema by which a recursive schema can go one level deeper into a value. */
export const DESCENT = 'x-callward-descent';

const TYPES: Json[] = ['null', 'boolean', 'object', 'array', 'number', 'integer', 'string'];
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'];
const REFERRING = ['$ref', '$dynamicRef', '$recursiveRef'];
const OF_ITEMS = ['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'];
const OF_MEMBERS = [...OF_ITEMS, 'additionalProperties', 'unevaluatedProperties', 'propertyNames'];
const BY_MEMBER = ['properties', 'patternProperties'];
const BY_NAME = ['$defs', 'definitions', 'dependentSchemas', 'dependencies'];

/** RE2 takes these, but reads them otherwise than JavaScript does. */
const MISREAD = /\[\^\]|\\ud[89a-f]/i;

/**
 * A server's schema as Ajv can compile it. OpenAPI's and older drafts' spellings are translated, and what cannot be
 * checked is left to the tool: the result takes every value that the server's schema takes.
 */
export function checkableSchema(schema: JsonObject): JsonObject {
  const first = new Rewriting(false);
  const checkable = first.rewrite(schema);
  return first.uncheckable === 0 ? checkable : new Rewriting(true).rewrite(schema);
}

class Rewriting {
  /** Counts the places that now take more than they did. */
  uncheckable = 0;

  constructor(private readonly distrustsReferences: boolean) {}

  rewrite(written: JsonObject, isMember = false): JsonObject {
    const schema = translate(written);
    const doubtful = new Set<string>();
    for (const [keyword, value] of Object.entries(schema)) {
      const before = this.uncheckable;
      if (!isCheckable(keyword, value)) {
        delete schema[keyword];
        this.uncheckable++;
      } else if (REFERRING.includes(keyword)) this.uncheckable += Number(this.distrustsReferences);
      else schema[keyword] = this.#under(keyword, value);
      if (this.uncheckable > before) doubtful.add(keyword);
    }
    this.#leavePatternsOfKeys(schema);
    keepWide(schema, doubtful);
    if (isMember && [...REFERRING, ...IN_PLACE].some((keyword) => keyword in schema)) schema[DESCENT] = true;
    const { nullable, ...plain } = schema;
    if (nullable !== true) return plain;
    if (plain['type'] !== undefined) return schema;
    // Ajv knows `nullable` only beside a type.
    return { if: { type: 'null' }, else: plain };
  }

  #under(keyword: string, value: Json): Json {
    const isMember = OF_MEMBERS.includes(keyword) || BY_MEMBER.includes(keyword);
    const each = (one: Json) => (isJsonObject(one) ? this.rewrite(one, isMember) : one);
    if (IN_PLACE.includes(keyword) || OF_MEMBERS.includes(keyword))
      return Array.isArray(value) ? value.map(each) : each(value);
    if (!isJsonObject(value) || !(isMember || BY_NAME.includes(keyword))) return value;
    // A union's tag comes first, so that a branch which is not meant fails before it goes deeper.
    const named = Object.entries(value).sort(([, a], [, b]) => Number(isTag(b)) - Number(isTag(a)));
    return Object.fromEntries(named.map(([name, one]) => [name, each(one)]));
  }

  #leavePatternsOfKeys(schema: JsonObject): void {
    const { patternProperties } = schema;
    if (!isJsonObject(patternProperties) || Object.keys(patternProperties).every(isExpressible)) return;
    schema['patternProperties'] = Object.fromEntries(
      Object.entries(patternProperties).filter(([pattern]) => isExpressible(pattern)),
    );
    schema['additionalProperties'] = true;
    this.uncheckable++;
  }
}

/** Under these keywords, a subschema that takes more would make the whole take less. */
function keepWide(schema: JsonObject, doubtful: Set<string>): void {
  if (doubtful.has('not')) delete schema['not'];
  if (doubtful.has('contains')) delete schema['maxContains'];
  if (doubtful.has('if')) for (const keyword of ['if', 'unevaluatedProperties']) delete schema[keyword];
  if (doubtful.has('oneOf') && schema['oneOf']) {
    schema['anyOf'] ??= schema['oneOf'];
    delete schema['oneOf'];
  }
}

function translate(written: JsonObject): JsonObject {
  const schema = { ...written };
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[exclusive] === true) schema[exclusive] = schema[bound] ?? null;
    else if (schema[exclusive] === false) delete schema[exclusive];
  }
  const { nullable, enum: values } = schema;
  if (nullable === true && Array.isArray(values) && !values.includes(null))
    schema['enum'] = [...values, null];
  return schema;
}

function isCheckable(keyword: string, value: Json): boolean {
  if (value === null) return keyword === 'const' || keyword === 'default';
  if (keyword === 'pattern') return typeof value === 'string' && isExpressible(value);
  if (keyword === 'type') return [value].flat().every((type) => TYPES.includes(type));
  if (keyword === 'enum') return Array.isArray(value) && value.length > 0;
  return keyword !== 'required' || Array.isArray(value);
}

function isExpressible(pattern: string): boolean {
  try {
    return !MISREAD.test(pattern) && Boolean(new RE2(pattern, 'u'));
  } catch {
    return false;
  }
}

function isTag(schema: Json): boolean {
  return isJsonObject(schema) && ('const' in schema || 'enum' in schema);
}
