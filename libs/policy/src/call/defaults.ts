import { isJsonObject, type Json, type JsonObject } from '#json';
import { type Shape, shapeOf } from './shape.ts';

/** The arguments as the tool will see them, with its schema's defaults filled in. Only checks read this copy. */
export function withDefaults(args: JsonObject, schema: JsonObject | undefined): JsonObject {
  return schema ? fillObject(args, shapeOf(schema)) : args;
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
