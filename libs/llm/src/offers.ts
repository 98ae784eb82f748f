import { isJsonObject, type Json, type JsonObject } from '#json';
import { Refusal } from '#refusal';
import { isSet, textIn } from './read.ts';

export interface OfferedTool {
  name: string;
  /** The provider runs it, so no call of it can be stopped later. */
  hosted: boolean;
}

/** A refusal stands for something that may give the model a tool, and cannot be inspected. */
export type Offer = OfferedTool | Refusal;

export const MAX_NAME_LENGTH = 256;

export function uninspectable(what: string): Refusal {
  return new Refusal('MALFORMED_ENVELOPE', `Callward cannot inspect ${what}, and does not relay it.`);
}

/** A word of the request or the reply, made fit for a message and an event. */
export function quoted(word: Json | undefined): string {
  return `"${textIn(word)
    .slice(0, 128)
    .replaceAll(/[^\w./-]/g, '?')}"`;
}

export function unknownType({ type }: JsonObject): Refusal {
  return uninspectable(`a tool of type ${quoted(type)}`);
}

export function named(name: Json | undefined, hosted = false): Offer {
  if (typeof name === 'string' && name !== '' && name.length <= MAX_NAME_LENGTH) return { name, hosted };
  return uninspectable(`a tool without a name of 1 to ${MAX_NAME_LENGTH} characters`);
}

/** A tool of a namespace, a toolset or an MCP server is known as `<group>__<name>`. */
export function inGroup(group: Json | undefined, name: Json | undefined): string {
  const prefix = textIn(group);
  if (!prefix || !textIn(name)) return textIn(name);
  return prefix.endsWith('__') ? prefix + textIn(name) : `${prefix}__${textIn(name)}`;
}

export function offersIn(list: Json | undefined, read: (tool: JsonObject) => Offer | Offer[]): Offer[] {
  if (!isSet(list)) return [];
  if (Array.isArray(list) && list.every(isJsonObject)) return list.flatMap(read);
  return [uninspectable('tools that are not a list of objects')];
}

export function refuseFields(request: JsonObject, fields: string[]): Offer[] {
  return fields
    .filter((field) => isSet(request[field]) && request[field] !== false)
    .map((field) => uninspectable(`a request with "${field}"`));
}

/** `web_search_20250305` and `web_search_2025_08_26` are both `web_search`. */
export function undated(type: Json | undefined): string {
  return textIn(type).replace(/_\d{4}_?\d\d_?\d\d$/, '');
}
