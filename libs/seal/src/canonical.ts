import { ExactNumber, type Json, type JsonObject, printedForm } from '#json';

/** The protocol sorts keys by code point. JavaScript sorts by UTF-16 unit, which differs beyond U+FFFF. */
export type KeyOrder = 'code-point' | 'utf-16';

const SURROGATE = /[\ud800-\udfff]/;

/** JSON with keys sorted at every level, no white space, and each number spelled as it was sent. */
export function canonicalJson(value: Json, order: KeyOrder = 'code-point'): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof ExactNumber) return value.spelling;
  if (Array.isArray(value)) return canonicalList(value, order);
  let members = '';
  for (const key of sortedKeys(value, order)) {
    members += `${members && ','}${JSON.stringify(key)}:${canonicalJson(value[key] ?? null, order)}`;
  }
  return `{${members}}`;
}

/** The text whose UTF-8 an envelope's signature covers. `timestamp` is in whole Unix seconds. */
export function canonicalMessage(canonicalPayload: string, token: string, timestamp: number): string {
  return `{"payload":${canonicalPayload},"security_token":${JSON.stringify(token)},"timestamp":${timestamp}}`;
}

function canonicalList(list: Json[], order: KeyOrder): string {
  // Without an object there is nothing to sort.
  const printed = printedForm(list);
  if (printed && !printed.includes('{')) return printed;
  return `[${list.map((item) => canonicalJson(item, order)).join(',')}]`;
}

// The native order is several times quicker, and the same unless a key has a surrogate.
function sortedKeys(object: JsonObject, order: KeyOrder): string[] {
  const keys = Object.keys(object);
  return keys.sort(
    order === 'code-point' && keys.some((key) => SURROGATE.test(key)) ? byCodePoint : undefined,
  );
}

function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.codePointAt(at) === b.codePointAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
