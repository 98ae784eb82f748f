import { isJsonObject, type Json, type JsonObject } from '#json';
import { anyEnds, type Branch, underItems, underKey } from './paths.ts';

/** Keeps only the values at these paths. A value where a path expects an object is left out. */
export function keepOnly(value: Json, paths: readonly Branch[]): Json | undefined {
  if (anyEnds(paths)) return value;
  if (Array.isArray(value)) {
    const inItems = underItems(paths);
    return value.map((item) => keepOnly(item, inItems)).filter((item) => item !== undefined);
  }
  if (!isJsonObject(value)) return value === null ? null : undefined;
  const kept: JsonObject = {};
  for (const key in value) {
    const under = underKey(paths, key);
    const child = under.length > 0 ? keepOnly(value[key] ?? null, under) : undefined;
    if (child !== undefined && key !== '__proto__') kept[key] = child;
  }
  return kept;
}
