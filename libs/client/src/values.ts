import { ExactNumber, isJsonObject, type Json, parseJson, stringifyJson } from '#json';

/** The gateway holds requests to its own limit. */
const MAX_DEPTH = 2000;

/** What `JSON.stringify` would send, and a `bigint` with all its digits. */
export function toJson(value: unknown): Json {
  const exactBigints = (_: string, item: unknown) =>
    typeof item === 'bigint' ? new ExactNumber(String(item)).toJSON() : item;
  return parseJson(stringifyJson(value, exactBigints), MAX_DEPTH);
}

/** What `JSON.parse` would give, but an integer that a `number` cannot hold is a `bigint`. */
export function fromText(text: string): unknown {
  return plain(parseJson(text, MAX_DEPTH));
}

function plain(value: Json): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (isJsonObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
  if (!(value instanceof ExactNumber) && typeof value !== 'number') return value;
  const spelling = value instanceof ExactNumber ? value.spelling : String(value);
  return /^-?\d+$/.test(spelling) && !Number.isSafeInteger(Number(spelling))
    ? BigInt(spelling)
    : Number(spelling);
}
