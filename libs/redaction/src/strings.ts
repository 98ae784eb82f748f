import { isJsonObject, type Json, type JsonObject } from '#json';

/** `key` is the one that a value, or the list that holds it, stands under. */
type Change = (text: string, key?: string) => string;

/** Changes every string and key. What is untouched is shared with the input, which is never written to. */
export function mapStrings(value: Json, change: Change, key?: string): Json {
  if (typeof value === 'string') return change(value, key);
  if (isJsonObject(value)) return mapObject(value, change);
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => mapStrings(item, change, key));
  return items.every((item, at) => item === value[at]) ? value : items;
}

function mapObject(object: JsonObject, change: Change): JsonObject {
  let touched = false;
  let renamed: Map<string, number> | undefined;
  const entries = Object.entries(object);
  for (const entry of entries) {
    const [key, child] = entry;
    entry[0] = change(key);
    entry[1] = mapStrings(child, change, key);
    if (entry[0] !== key) entry[0] = unusedKey(entry[0], object, (renamed ??= new Map<string, number>()));
    touched ||= entry[0] !== key || entry[1] !== child;
  }
  return touched ? Object.fromEntries(entries) : object;
}

// Two keys may be masked alike, and neither value may be lost.
function unusedKey(wanted: string, object: JsonObject, uses: Map<string, number>): string {
  let count = uses.get(wanted) ?? 0;
  let key: string;
  do key = ++count === 1 ? wanted : `${wanted} (${count})`;
  while (Object.hasOwn(object, key) || uses.has(key));
  uses.set(key, 1).set(wanted, count);
  return key;
}
