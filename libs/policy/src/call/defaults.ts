import { isJsonObject, type Json, type JsonObject } from '#json';

const shapes = new WeakMap<JsonObject, Shape>();

/** The arguments as the tool will see them, with its schema's defaults filled in. Only checks read this copy. */
export function withDefaults(args: JsonObject, schema: JsonObject | undefined): JsonObject {
  if (!schema) return args;
  let shape = shapes.get(schema);
  if (!shape) shapes.set(schema, (shape = new Shapes(schema).of([schema])));
  return fillObject(args, shape);
}

function fill(value: Json, shape: Shape): Json {
  if (isJsonObject(value)) return fillObject(value, shape);
  if (!Array.isArray(value)) return value;
  return value.map((item) => fill(item, shape.items));
}

function fillObject(object: JsonObject, shape: Shape): JsonObject {
  let filled = object;
  for (const [name, property] of shape.properties) {
    const sent = Object.hasOwn(object, name) ? object[name] : undefined;
    const value = sent === undefined ? property.default : fill(sent, property);
    if (value !== sent && value !== undefined) filled = { ...filled, [name]: value };
  }
  return filled;
}

/** All the subschemas that may describe one value. Its parts are worked out on first use: a schema may be recursive. */
class Shape {
  readonly default: Json | undefined;
  private knownItems?: Shape;
  private knownProperties?: [string, Shape][];

  constructor(
    private readonly schemas: JsonObject[],
    private readonly all: Shapes,
  ) {
    this.default = schemas.find((schema) => schema.default !== undefined)?.default;
  }

  get items(): Shape {
    return (this.knownItems ??= this.all.of(
      this.schemas.flatMap((one) => [one.items, one.prefixItems].flat()),
    ));
  }

  get properties(): [string, Shape][] {
    if (this.knownProperties) return this.knownProperties;
    const maps = this.schemas.map((schema) => schema.properties).filter(isJsonObject);
    const names = [...new Set(maps.flatMap((map) => Object.keys(map)))];
    return (this.knownProperties = names.map((name) => [name, this.all.of(maps.map((map) => map[name]))]));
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
    }
    const key = Array.from(schemas, (schema) => this.ids.get(schema)).join();
    const shape = this.known.get(key) ?? new Shape([...schemas], this);
    this.known.set(key, shape);
    return shape;
  }

  private referenced(ref: Json | undefined): Json | undefined {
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
