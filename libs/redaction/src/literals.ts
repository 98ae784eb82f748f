import type { Json } from '#json';
import { type Finder, maskText } from './mask.ts';
import type { Span } from './span.ts';
import { mapStrings } from './strings.ts';

/** Hides known secrets in every string and key, JSON-escaped or URL-encoded too. The same value if none is there. */
export function maskLiterals(value: Json, secrets: readonly string[]): Json {
  const literals = [...new Set(secrets.filter((secret) => secret !== '').flatMap(spellings))];
  if (literals.length === 0) return value;
  const finder: Finder = {
    // Only these escapes can spell a secret in a way that `spellings` does not.
    suspects: (text) => literals.some((literal) => text.includes(literal)) || /\\[u/\\]/.test(text),
    find: (text) => literals.flatMap((literal) => occurrences(text, literal)),
    // A credential may itself be JSON, as a service account's key file is.
    crossesStrings: (json) => secrets.some((secret) => secret.includes('"') && json.includes(secret)),
  };
  return mapStrings(value, (text) => maskText(text, finder));
}

function spellings(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}

function occurrences(text: string, literal: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(literal); at !== -1; at = text.indexOf(literal, at + literal.length)) {
    spans.push({ start: at, end: at + literal.length, label: 'secret' });
  }
  return spans;
}
