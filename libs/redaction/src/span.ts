/** A stretch of a text that must be hidden, in UTF-16 units, and what to call it. */
export interface Span {
  start: number;
  end: number;
  label: string;
}

/** `tag` tells an installation's own masks from text that only looks like one. */
export function maskFor(label: string, tag?: string): string {
  return tag ? `[redacted:${label}:${tag}]` : `[redacted:${label}]`;
}

/** Overlapping spans become one marker, so that no part of either shows. */
export function hideSpans(text: string, spans: Span[], tag?: string): string {
  let hidden = '';
  let copied = 0;
  for (const { start, end, label } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= copied) hidden += `${text.slice(copied, start)}${maskFor(label, tag)}`;
    copied = Math.max(copied, end);
  }
  return hidden + text.slice(copied);
}

/** How many masks with this tag a text holds, URL-encoded ones too. */
export function countMasks(text: string, tag: string): number {
  if (!text.includes(tag)) return 0;
  return text.match(new RegExp(String.raw`redacted(?::|%3A)\w{1,40}(?::|%3A)${tag}`, 'gi'))?.length ?? 0;
}
