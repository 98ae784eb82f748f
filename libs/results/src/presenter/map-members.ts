import type { Json, JsonObject } from '#json';

/** The same object if nothing changes, so that most of a large result is shared and not copied. */
export function mapMembers(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  let mapped = object;
  for (const key in object) {
    const value = object[key] ?? null;
    const changed = change(value, key);
    if (changed === value) continue;
    if (mapped === object) mapped = { ...object };
    mapped[key] = changed;
  }
  return mapped;
}
