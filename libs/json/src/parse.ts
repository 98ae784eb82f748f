import { MARKER } from './marker.ts';
import { ExactNumber, isJsonObject, type Json } from './value.ts';

export const DEFAULT_MAX_DEPTH = 64;

/** Never quotes the text, unlike the native parser's errors, so it is safe to log and to send. */
export class JsonError extends Error {
  constructor(
    readonly kind: 'syntax' | 'depth',
    message: string,
  ) {
    super(message);
  }
}

/** `JSON.parse` with a depth limit, where a number that would lose its spelling becomes an `ExactNumber`. */
export function parseJson(text: string, maxDepth = DEFAULT_MAX_DEPTH): Json {
  const marked = markExactNumbers(text, maxDepth);
  let value: Json;
  try {
    value = JSON.parse(marked) as Json;
  } catch {
    throw new JsonError('syntax', 'not valid JSON');
  }
  return marked.length === text.length ? value : reviveExactNumbers(value);
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const [QUOTE, BACKSLASH, MINUS, ZERO, NINE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  0x22, 0x5c, 0x2d, 0x30, 0x39, 0x5b, 0x5d, 0x7b, 0x7d,
] as const;

// Judges depth and spelling alone; the syntax is left to the native parser. An object is legal in exactly
// the places where a number is, so marking cannot mend a broken text.
function markExactNumbers(text: string, maxDepth: number): string {
  let marked = '';
  let copied = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      at = endOfString(text, at);
    } else if (char === OPEN_LIST || char === OPEN_OBJECT) {
      if (++depth > maxDepth) throw new JsonError('depth', `nested more than ${maxDepth} levels deep`);
    } else if (char === CLOSE_LIST || char === CLOSE_OBJECT) {
      depth--;
    } else if (char === MINUS || (char >= ZERO && char <= NINE)) {
      NUMBER.lastIndex = at;
      if (!NUMBER.test(text)) continue;
      const spelling = text.slice(at, NUMBER.lastIndex);
      if (String(Number(spelling)) !== spelling) {
        marked += `${text.slice(copied, at)}{"${MARKER}":"${spelling}"}`;
        copied = at + spelling.length;
      }
      at += spelling.length - 1;
    }
  }
  return copied === 0 ? text : marked + text.slice(copied);
}

export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function reviveExactNumbers(value: Json): Json {
  if (Array.isArray(value)) return value.map(reviveExactNumbers);
  if (!isJsonObject(value)) return value;
  const spelling = value[MARKER];
  if (typeof spelling === 'string') return new ExactNumber(spelling);
  for (const key in value) value[key] = reviveExactNumbers(value[key] ?? null);
  return value;
}
