import { isJsonObject, type Json, type JsonObject } from '#json';

/** Returns whether to look inside the value too. */
type Visitor = (name: string, value: Json, owner: JsonObject) => boolean;

/** Visits every argument at any depth. The items of a list go by the list's name. */
export function visitArguments(args: JsonObject, visit: Visitor): void {
  for (const name of Object.keys(args)) visitValue(name, args[name] ?? null, args, visit);
}

function visitValue(name: string, value: Json, owner: JsonObject, visit: Visitor): void {
  if (!visit(name, value, owner)) return;
  if (isJsonObject(value)) visitArguments(value, visit);
  else if (Array.isArray(value)) for (const item of value) visitValue(name, item, owner, visit);
}
