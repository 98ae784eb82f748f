import { isJsonObject, type Json, type JsonObject } from '#json';

/** One spelling for the keys that a server may take for the same: Go reads `Source` and `ſource` as `source`. */
export function foldName(key: string): string {
  if (!/[^ -@[-~]/.test(key)) return key;
  return key.replaceAll('İ', 'i').toLowerCase().toUpperCase().toLowerCase();
}

/** Whether a folded name is among those of an override. */
export function isAmong(names: readonly string[] | undefined, name: string): boolean {
  return names?.some((listed) => foldName(listed) === name) ?? false;
}

const PROSE_NAME =
  /^(?:contents?|body|text|(?:old|new)_?(?:text|str|string)|message|description|title|subject|summary|comment|notes?|prompt|markdown|html|pattern)$/;

/** Whether a folded name is that of free text, which may mention a path or a URL without using it. */
export function isProseName(name: string): boolean {
  return PROSE_NAME.test(name);
}

/** Gets the folded name. Returns whether to look inside the value too. */
type Visitor = (name: string, value: Json, owner: JsonObject) => boolean;

/** Visits every argument at any depth. The items of a list go by the list's name. */
export function visitArguments(args: JsonObject, visit: Visitor): void {
  for (const key of Object.keys(args)) visitValue(foldName(key), args[key] ?? null, args, visit);
}

function visitValue(name: string, value: Json, owner: JsonObject, visit: Visitor): void {
  if (!visit(name, value, owner)) return;
  if (isJsonObject(value)) visitArguments(value, visit);
  else if (Array.isArray(value)) for (const item of value) visitValue(name, item, owner, visit);
}

/** Values only: a field's name is not data, and "token" in a name is no token. */
export function stringsIn(value: Json | undefined, found: string[] = []): string[] {
  if (typeof value === 'string') found.push(value);
  else if (Array.isArray(value)) for (const item of value) stringsIn(item, found);
  else if (isJsonObject(value)) for (const key in value) stringsIn(value[key], found);
  return found;
}
