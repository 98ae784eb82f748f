import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { maskCredentials } from '#redaction';

const MAX_BYTES = 32 * 1024;

/** What a reviewer sees of a call. */
export interface Review {
  /** `{args, destinations, answers?, unknown_targets?}` as JSON text, so that numbers keep their digits. */
  json: string;
  truncated: boolean;
}

/** Masks secrets first, so that no cut can leave half of one. */
export function reviewOf(
  args: JsonObject,
  destinations: readonly string[],
  answers?: JsonObject,
  unknownTargets: string[] = [],
): Review {
  const masked = maskCredentials<JsonObject>({
    args,
    destinations: [...destinations],
    ...(answers && { answers }),
    ...(unknownTargets.length > 0 && { unknown_targets: unknownTargets }),
  });
  let json = stringifyJson(masked);
  let truncated = false;
  // The longest values are cut first: padding one argument does not push another out of sight.
  for (let most = MAX_BYTES / 2; Buffer.byteLength(json) > MAX_BYTES; most >>= 2) {
    const parts = Object.entries(masked).map(([part, value]) => [part, shorten(value, most)]);
    json = stringifyJson(Object.fromEntries(parts));
    truncated = true;
  }
  return { json, truncated };
}

/** Keeps `most` characters of each string and `most` members of each list and object, and marks each cut. */
function shorten(value: Json, most: number): Json {
  if (typeof value === 'string') return shortenText(value, Math.max(most, 64));
  if (Array.isArray(value)) {
    const kept = value.slice(0, most).map((item) => shorten(item, most));
    return value.length > most ? [...kept, cutMark(value.length - most, 'items')] : kept;
  }
  if (!isJsonObject(value)) return value;
  const members = Object.entries(value);
  const kept = members
    .slice(0, most)
    .map(([key, item]): [string, Json] => [shortenText(key, 256), shorten(item, most)]);
  if (members.length > most) kept.push([cutMark(members.length - most, 'fields'), null]);
  return Object.fromEntries(kept);
}

function shortenText(text: string, most: number): string {
  return text.length > most
    ? text.slice(0, most).toWellFormed() + cutMark(text.length - most, 'characters')
    : text;
}

function cutMark(count: number, what: string): string {
  return `[cut: ${count} more ${what}]`;
}
