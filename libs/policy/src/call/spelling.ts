import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#refusal';
import { foldName } from './arguments.ts';
import { type Shape, shapeOf } from './shape.ts';

/** Refuses a key that is a property of the schema in another case: a tool may read it where a clause would not. */
export function checkSpelling(args: JsonObject, schema: JsonObject | undefined): Refusal | undefined {
  const field = schema && misspelledIn(args, shapeOf(schema));
  if (field === undefined) return undefined;
  return new Refusal(
    'INVALID_ARGUMENTS',
    `An argument differs from the field ${JSON.stringify(field)} only by case. Spell it as the tool's schema does.`,
  );
}

function misspelledIn(value: Json | undefined, shape: Shape): string | undefined {
  if (shape.isEmpty) return undefined;
  if (Array.isArray(value)) {
    for (const item of value) {
      const field = misspelledIn(item, shape.items);
      if (field !== undefined) return field;
    }
  } else if (isJsonObject(value)) {
    for (const key of Object.keys(value)) {
      const property = shape.properties.get(key);
      const meant = property ? undefined : shape.spellings.get(foldName(key));
      const field = meant ?? misspelledIn(value[key], property ?? shape.others);
      if (field !== undefined) return field;
    }
  }
  return undefined;
}
