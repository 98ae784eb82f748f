import { hideSpans, type Span } from './span.ts';

export interface Finder {
  /** A quick look. False promises that nothing is in the text, nor in any JSON that the text spells. */
  suspects(text: string): boolean;
  find(text: string): Span[];
  /** Whether a match would run across the strings of this JSON, so that it must be masked as plain text. */
  crossesStrings?(json: string): boolean;
}

/** Hides what the finder finds. A text that is JSON is masked string by string, so it stays JSON. */
export function maskText(text: string, finder: Finder): string {
  if (!finder.suspects(text)) return text;
  if (isJsonText(text) && !finder.crossesStrings?.(text)) return maskJsonText(text, finder);
  return hideSpans(text, finder.find(text));
}

const LOOKS_LIKE_JSON = /^\s*(?:\{\s*"|\[\s*["{[\dtfn-]|")/;

function isJsonText(text: string): boolean {
  if (!LOOKS_LIKE_JSON.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

// Works on the text and not on a parsed copy, so that layout and repeated keys stay, and none is skipped.
function maskJsonText(json: string, finder: Finder): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let masked = '';
  let copied = 0;
  for (let match = token.exec(json); match; match = token.exec(json)) {
    let plain = match[0];
    if (plain === '"') {
      token.lastIndex = endOfString(json, match.index);
      plain = JSON.parse(json.slice(match.index, token.lastIndex)) as string;
    }
    const clean = maskText(plain, finder);
    if (clean === plain) continue;
    masked += json.slice(copied, match.index) + JSON.stringify(clean);
    copied = token.lastIndex;
  }
  return masked + json.slice(copied);
}

function endOfString(json: string, opening: number): number {
  let at = opening + 1;
  while (json[at] !== '"') at += json[at] === '\\' ? 2 : 1;
  return at + 1;
}
