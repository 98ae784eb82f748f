import { isJsonObject, type Json, type JsonObject } from '#json';
import { canonicalJson } from '#seal';

/** `before` is missing where a field was added, and `after` where one was removed. */
export interface Difference {
  path: string;
  before?: Json;
  after?: Json;
}

// A path is repeated for each difference below it, so past this length its value is shown whole.
const MAX_PATH = 200;

/** The fields in which two definitions differ. A list is compared, and shown, as a whole. */
export function diff(before: JsonObject, after: JsonObject, parent = ''): Difference[] {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  return keys.flatMap((key) => {
    const path = /^[\w$-]+$/.test(key)
      ? `${parent}${parent && '.'}${key}`
      : `${parent}[${JSON.stringify(key)}]`;
    const [old, now] = [before, after].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
    if (isJsonObject(old) && isJsonObject(now) && path.length < MAX_PATH) return diff(old, now, path);
    const same = old !== undefined && now !== undefined && canonicalJson(old) === canonicalJson(now);
    return same ? [] : [{ path, before: old, after: now }];
  });
}
