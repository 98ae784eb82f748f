import { isJsonObject, type Json, type JsonObject, printedForm } from '#json';
import { isBase64Member, maskUnlessFile } from './binary.ts';

/**
 * `key` is the one that a value, or the list that holds it, stands under. `previous` is the value before it in its
 * list or object, if that is a string.
 */
type Change = (text: string, key?: string, previous?: string) => string;

/**
 * Changes every string and key, but gives the base64 of image, audio and blob blocks to `changeBase64`. What is
 * untouched is shared with the input, which is never written to. A large list or object that comes with its JSON text
 * is passed over if `isClean` says so of that text, which costs far less than a walk.
 */
export function mapStrings(
  root: Json,
  change: Change,
  isClean: (json: string) => boolean,
  changeBase64 = (base64: string) => maskUnlessFile(base64, change),
): Json {
  let isWithinLarge = false;

  function mapValue(value: Json, key?: string, previous?: Json): Json {
    if (typeof value === 'string')
      return change(value, key, typeof previous === 'string' ? previous : undefined);
    // The text of a nested one has been looked at as part of its parent's.
    const printed = isWithinLarge ? undefined : printedForm(value);
    if (printed === undefined) return mapMembers(value, key);
    if (isClean(printed)) return value;
    isWithinLarge = true;
    const mapped = mapMembers(value, key);
    isWithinLarge = false;
    return mapped;
  }

  function mapMembers(value: Json, key?: string): Json {
    if (isJsonObject(value)) return mapObject(value);
    if (!Array.isArray(value)) return value;
    const items = value.map((item, at) => mapValue(item, key, at > 0 ? value[at - 1] : undefined));
    return items.every((item, at) => item === value[at]) ? value : items;
  }

  function mapObject(object: JsonObject): JsonObject {
    let touched = false;
    let renamed: Map<string, number> | undefined;
    let previous: Json | undefined;
    const entries = Object.entries(object);
    for (const entry of entries) {
      const [key, child] = entry;
      const isBase64 = typeof child === 'string' && isBase64Member(object, key, child);
      entry[0] = change(key);
      entry[1] = isBase64 ? changeBase64(child) : mapValue(child, key, previous);
      if (entry[0] !== key) entry[0] = unusedKey(entry[0], object, (renamed ??= new Map<string, number>()));
      touched ||= entry[0] !== key || entry[1] !== child;
      previous = child;
    }
    return touched ? Object.fromEntries(entries) : object;
  }

  return mapValue(root);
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
