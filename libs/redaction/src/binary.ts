import { isJsonObject, type Json, type JsonObject } from '#json';

/** `blob` is not in the specification, but the reference filesystem server uses it. */
const BINARY_TYPES: unknown[] = ['image', 'audio', 'blob'];
/** How PNG, JPEG, GIF, WAV or WebP, Ogg, MP3, FLAC, PDF and ZIP files start, in base64. */
const FILE_SIGNATURE = /^(?:iVBORw0KGg|\/9j\/|R0lGOD|UklGR|T2dnUw|SUQz|ZkxhQ|JVBERi|UEsDB)/;
/** The line breaks that MIME and PEM encoders add. */
const WRAPPING = /\r?\n(?:$|(?<=[^\n]{64}\n))/g;
/** Longer than the keys and tokens that are spelled in the base64 alphabet. */
const MIN_UNKNOWN_FILE_LENGTH = 128;

/** Whether this member holds the base64 of an MCP image, audio or blob block. */
export function isBase64Member(block: JsonObject, key: string, text: string): boolean {
  const isPayload =
    key === 'data'
      ? BINARY_TYPES.includes(block['type'])
      : key === 'blob' && typeof block['uri'] === 'string';
  if (!isPayload) return false;
  const base64 = text.replace(WRAPPING, '');
  const end = base64.search(/[^A-Za-z\d+/]/);
  return end === -1 || /^={1,2}$/.test(base64.slice(end));
}

/**
 * Leaves base64 as it is: a pattern matches it only by chance, and one changed character breaks the file. The
 * exception is a short string with no file signature that is mostly a match, since that is a secret and no file.
 */
export function maskUnlessFile(base64: string, mask: (text: string) => string): string {
  if (isFile(base64)) return base64;
  const masked = mask(base64);
  return masked.replace(/\[redacted:[\w:]+\]/g, '').length * 2 > base64.length ? base64 : masked;
}

function isFile(base64: string): boolean {
  return base64.length >= MIN_UNKNOWN_FILE_LENGTH || FILE_SIGNATURE.test(base64);
}

/**
 * A view of a result for rules to read. The files in its binary blocks are not enumerable, so a search of all its
 * strings passes them over, while a path that names one still finds it. The same value if it has none.
 */
export function withFilesUnlisted(value: Json): Json {
  if (Array.isArray(value)) {
    const items = value.map(withFilesUnlisted);
    return items.every((item, at) => item === value[at]) ? value : items;
  }
  if (!isJsonObject(value)) return value;
  let copy: JsonObject | undefined;
  for (const [key, child] of Object.entries(value)) {
    const holdsFile = typeof child === 'string' && isBase64Member(value, key, child) && isFile(child);
    const seen = withFilesUnlisted(child);
    if (holdsFile || seen !== child)
      Object.defineProperty((copy ??= { ...value }), key, { value: seen, enumerable: !holdsFile });
  }
  return copy ?? value;
}
