import { endOfString } from '#json';
import { hideSpans, maskFor, type Span } from './span.ts';

export interface Finder {
  /** Goes into each mask. */
  tag?: string;
  /** A quick check. If it is false, there is no match in the text, even once its JSON escapes are decoded. */
  suspects(text: string, key?: string): boolean;
  /** `key` and `previous`, as in `mapStrings`, may label the text as a secret. */
  find(text: string, key?: string, previous?: string): Span[];
  /** Matches in the text of JSON that may run across its keys and values. Each one that they touch is hidden. */
  findAcross?(json: string): Span[];
  /** Whether a match would run across the strings of this JSON, so that it must be masked as plain text. */
  crossesStrings?(json: string): boolean;
}

/** Hides what the finder finds. A text that is JSON is masked string by string, so it stays JSON. */
export function maskText(text: string, finder: Finder, key?: string, previous?: string): string {
  // A search of a long text costs no more than the check, which would read it a second time.
  const isLongProse = text.length >= LONG_TEXT && !looksLikeJson(text);
  if (!isLongProse && !finder.suspects(text, key)) return text;
  if (!isJsonText(text) || finder.crossesStrings?.(text))
    return hideSpans(text, finder.find(text, key, previous), finder.tag);
  const masked = maskTokens(text, finder, key);
  return hideAcross(masked, finder.findAcross?.(masked) ?? [], finder.tag);
}

export const LONG_TEXT = 1024;

const JSON_START = /^\s*(?:\{\s*"|\[\s*["{[\dtfn-]|")/;

function looksLikeJson(text: string): boolean {
  return JSON_START.test(text) && '}]"'.includes(text.trimEnd().slice(-1));
}

function isJsonText(text: string): boolean {
  if (!looksLikeJson(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function maskTokens(json: string, finder: Finder, outerKey: string | undefined): string {
  let key = outerKey;
  let previous: string | undefined;
  const colon = /\s*:/y;
  return replaceTokens(json, (token, _, end) => {
    const plain = token.startsWith('"') ? (JSON.parse(token) as string) : token;
    colon.lastIndex = end;
    const isKey = colon.test(json);
    const clean = isKey ? maskText(plain, finder) : maskText(plain, finder, key, previous);
    if (isKey) key = plain;
    else previous = plain;
    return clean === plain ? undefined : clean;
  });
}

// Skips a match that lies inside one token: that token was already checked in its decoded form.
function hideAcross(json: string, spans: Span[], tag?: string): string {
  if (spans.length === 0) return json;
  spans.sort((a, b) => b.start - a.start);
  let furthest: Span | undefined;
  return replaceTokens(json, (token, start, end) => {
    const quote = token.startsWith('"') ? 1 : 0;
    let label = furthest && furthest.end > start ? furthest.label : undefined;
    for (let span = spans.at(-1); span && span.start < end; span = spans.at(-1)) {
      spans.pop();
      if (span.end <= start || (span.start >= start + quote && span.end <= end - quote)) continue;
      label = span.label;
      if (!furthest || span.end > furthest.end) furthest = span;
    }
    return label && maskFor(label, tag);
  });
}

/** Gives the string to put in a token's place, or undefined to keep it. */
type Replace = (token: string, start: number, end: number) => string | undefined;

// Works on the text and not on a parsed copy, so that layout and repeated keys stay, and none is skipped.
function replaceTokens(json: string, replace: Replace): string {
  const token = /"|[\w.+-]+/g;
  let replaced = '';
  let copied = 0;
  for (let match = token.exec(json); match; match = token.exec(json)) {
    if (match[0] === '"') token.lastIndex = endOfString(json, match.index) + 1;
    const text = replace(json.slice(match.index, token.lastIndex), match.index, token.lastIndex);
    if (text === undefined) continue;
    replaced += json.slice(copied, match.index) + JSON.stringify(text);
    copied = token.lastIndex;
  }
  return replaced + json.slice(copied);
}
