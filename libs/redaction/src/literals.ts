import type { Json } from '#json';
import { maskUnlessFile } from './binary.ts';
import { type Finder, maskText } from './mask.ts';
import type { Span } from './span.ts';
import { spellings } from './spellings.ts';
import { mapStrings } from './strings.ts';
import type { WeakSecret } from './weak-secret.ts';

/** A string this long does not occur in the base64 of a file by chance. */
const MIN_LENGTH_IN_BASE64 = 10;

/** Hides known secrets in every string and key, JSON-escaped or URL-encoded too. The same value if none is there. */
export function maskLiterals(
  value: Json,
  secrets: readonly string[],
  weak: readonly WeakSecret[] = [],
  tag?: string,
): Json {
  const literals = literalsOf(secrets);
  if (literals.length + weak.length === 0) return value;
  const finder: Finder = {
    tag,
    suspects: (text) => suspects(text, literals, weak),
    find: (text, key, previous) =>
      literals
        .flatMap((literal) => occurrences(text, literal))
        .concat(weak.flatMap((secret) => secret.find(text, key, previous))),
    // A credential may itself be JSON, as a service account's key file is.
    crossesStrings: (json) => secrets.some((secret) => secret.includes('"') && json.includes(secret)),
  };
  const mask = (text: string, key?: string, previous?: string) => maskText(text, finder, key, previous);
  return mapStrings(
    value,
    mask,
    (json) => !finder.suspects(json),
    (base64) =>
      literals.some((literal) => literal.length >= MIN_LENGTH_IN_BASE64 && base64.includes(literal))
        ? mask(base64)
        : maskUnlessFile(base64, mask),
  );
}

/** A quick look at a printed value. If the answer is false, `maskLiterals` is quick on it too. */
export function mayHoldLiterals(
  json: string,
  secrets: readonly string[],
  weak: readonly WeakSecret[],
): boolean {
  return suspects(json, literalsOf(secrets), weak);
}

function literalsOf(secrets: readonly string[]): string[] {
  return [...new Set(secrets.filter((secret) => secret !== '').flatMap(spellings))];
}

function suspects(text: string, literals: readonly string[], weak: readonly WeakSecret[]): boolean {
  return (
    literals.some((literal) => text.includes(literal)) ||
    weak.some((secret) => secret.isIn(text)) ||
    // Only these escapes can spell a secret in a way that `spellings` does not.
    /\\[u/\\]/.test(text)
  );
}

function occurrences(text: string, literal: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(literal); at !== -1; at = text.indexOf(literal, at + literal.length)) {
    spans.push({ start: at, end: at + literal.length, label: 'secret' });
  }
  return spans;
}
