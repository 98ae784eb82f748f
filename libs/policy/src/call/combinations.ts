import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json, type JsonObject } from '#json';

export const MAX_COMBINATIONS = 64;

/**
 * Every way to merge two inputs of one tool. Where both have a key, the tool may act on either value, and may choose
 * differently for each key. Undefined if there are too many.
 */
export function combinationsOf(first: JsonObject, second: JsonObject): JsonObject[] | undefined {
  let combinations = [{ ...first, ...second }];
  for (const [key, value] of Object.entries(second)) {
    const other = Object.hasOwn(first, key) ? first[key] : undefined;
    if (other === undefined || isDeepStrictEqual(other, value)) continue;
    const merged = isJsonObject(other) && isJsonObject(value) ? combinationsOf(other, value) : [];
    const choices: Json[] = [value, other, ...(merged ?? [])];
    if (!merged || combinations.length * choices.length > MAX_COMBINATIONS) return undefined;
    combinations = choices.flatMap((choice) => combinations.map((each) => ({ ...each, [key]: choice })));
  }
  return combinations;
}
