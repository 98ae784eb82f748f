import { isJsonObject, type Json, type JsonObject } from '#json';
import { foldName } from './arguments.ts';

const shapes = new WeakMap<JsonObject, Shape>();

/** Each can admit keys that `properties` does not list. */
const OPENING_KEYWORDS = [
  'additionalProperties',
  'patternProperties',
  'unevaluatedProperties',
  'propertyNames',
  'if',
  'dependentSchemas',
  'dependencies',
  '$dynamicRef',
];

/** Stands for an alternative that says nothing of a value's keys, so that none is unlisted at any depth. */
const FREE_FORM: JsonObject = { additionalProperties: true };

function takesAnyObject(branch: Json | undefined): boolean {
  if (!isJsonObject(branch)) return branch === true;
  const lacks = (keywords: string[]) => keywords.every((keyword) => !(keyword in branch));
  if (!lacks(['properties', '$ref', 'allOf', 'anyOf', 'oneOf'])) return false;
  return [branch['type']].flat().includes('object') || lacks(['type', 'const', 'enum', 'required', 'not']);
}

export function shapeOf(schema: JsonObject): Shape {
  let shape = shapes.get(schema);
  if (!shape) shapes.set(schema, (shape = new Shapes(schema).of([schema])));
  return shape;
}

/** All the subschemas that may describe one value. Its parts are worked out on first use: a schema may be recursive. */
export class Shape {
  readonly default: Json | undefined;
  private knownItems?: Shape;
  private knownOthers?: Shape;
  private knownProperties?: Map<string, Shape>;
  private knownClosed?: boolean;
  private knownSpellings?: Map<string, string>;

  constructor(
    private readonly schemas: JsonObject[],
    private readonly all: Shapes,
  ) {
    this.default = schemas.find((schema) => schema.default !== undefined)?.default;
  }

  get items(): Shape {
    return (this.knownItems ??= this.inner(
      this.schemas.flatMap((one) =>
        [one.items ?? (one.type === 'array' && !one.prefixItems), one.prefixItems].flat(),
      ),
    ));
  }

  private inner(declared: (Json | undefined)[]): Shape {
    const isFree =
      this.schemas.includes(FREE_FORM) ||
      (declared.filter(Boolean).length > 1 && declared.some((one) => this.all.isFreeForm(one)));
    return this.all.of(isFree ? [...declared, FREE_FORM] : declared);
  }

  get isEmpty(): boolean {
    return this.schemas.length === 0;
  }

  /** Whether `properties` lists every key that an object may have. In doubt it does not. */
  get isClosed(): boolean {
    return (this.knownClosed ??=
      this.schemas.some(({ properties }) => isJsonObject(properties)) &&
      !this.schemas.some((schema) => this.allowsMore(schema)));
  }

  private allowsMore(schema: JsonObject): boolean {
    const { required, $ref: ref } = schema;
    return (
      OPENING_KEYWORDS.some((keyword) => schema[keyword]) ||
      (typeof ref === 'string' && this.all.referenced(ref) === undefined) ||
      (Array.isArray(required) &&
        required.some((key) => typeof key === 'string' && !this.properties.has(key)))
    );
  }

  /** The values of a map, whose keys are not declared. */
  get others(): Shape {
    return (this.knownOthers ??= this.inner(
      this.schemas.flatMap(({ additionalProperties, patternProperties }) => [
        additionalProperties,
        ...(isJsonObject(patternProperties) ? Object.values(patternProperties) : []),
      ]),
    ));
  }

  /** The names of the properties, by their folded form. */
  get spellings(): Map<string, string> {
    return (this.knownSpellings ??= new Map(
      [...this.properties.keys()].map((name) => [foldName(name), name]),
    ));
  }

  get properties(): Map<string, Shape> {
    if (this.knownProperties) return this.knownProperties;
    const maps = this.schemas.map((schema) => schema.properties).filter(isJsonObject);
    const names = [...new Set(maps.flatMap((map) => Object.keys(map)))];
    return (this.knownProperties = new Map(
      names.map((name) => [name, this.inner(maps.map((map) => map[name]))]),
    ));
  }
}

/** One shape for each set of subschemas, so that memory follows the schema and not the calls. */
class Shapes {
  private readonly ids = new Map<JsonObject, number>();
  private readonly known = new Map<string, Shape>();

  constructor(private readonly root: JsonObject) {}

  of(declared: (Json | undefined)[]): Shape {
    const schemas = new Set(declared.filter(isJsonObject));
    for (const schema of schemas) {
      if (!this.ids.has(schema)) this.ids.set(schema, this.ids.size);
      const parts = [this.referenced(schema.$ref), schema.allOf, schema.anyOf, schema.oneOf].flat();
      for (const part of parts.filter(isJsonObject)) schemas.add(part);
      if ([schema.anyOf, schema.oneOf].flat().some((one) => this.isFreeForm(one))) schemas.add(FREE_FORM);
    }
    const key = Array.from(schemas, (schema) => this.ids.get(schema)).join();
    const shape = this.known.get(key) ?? new Shape([...schemas], this);
    this.known.set(key, shape);
    return shape;
  }

  isFreeForm(schema: Json | undefined): boolean {
    return takesAnyObject(schema) || (isJsonObject(schema) && takesAnyObject(this.referenced(schema.$ref)));
  }

  referenced(ref: Json | undefined): Json | undefined {
    if (typeof ref !== 'string' || !/^#(?:\/|$)/.test(ref)) return undefined;
    let target: Json | undefined = this.root;
    for (const step of ref.split('/').slice(1)) {
      if (Array.isArray(target)) target = target[Number(step)];
      else
        target = isJsonObject(target) ? target[step.replaceAll('~1', '/').replaceAll('~0', '~')] : undefined;
    }
    return target;
  }
}
