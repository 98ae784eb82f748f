import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { blocksOf, textBlock, textOf } from './draft.ts';
import { jsonIn } from './json-text.ts';

export const MIN_BUDGET = 256;

/** Room for `"structuredContent":`, and for the comma before a block. */
const STRUCTURED_KEY = 21;

export function sizeOf(value: Json): number {
  return Buffer.byteLength(stringifyJson(value));
}

/** The result within `budget` bytes, cut at an item or a character, and saying so. JSON stays valid. */
export function fitResult(result: JsonObject, budget: number): JsonObject {
  const size = sizeOf(result);
  if (size <= budget) return result;
  const note = textBlock(`[The result had ${size} bytes, and was cut to fit ${budget}. Ask for less.]`);
  const { structuredContent, isError } = result;
  const fitted: JsonObject = { content: [note], ...(isError === true && { isError }) };
  let remaining = budget - sizeOf(fitted);

  if (structuredContent !== undefined) {
    const cut = fit(structuredContent, Math.floor(remaining * 0.4)) ?? null;
    fitted['structuredContent'] = cut;
    remaining -= STRUCTURED_KEY + sizeOf(cut);
  }
  // The first block is the data. Those after it are short guidance, which the data must not push out.
  const blocks = allocate(
    blocksOf(result).map((block) => ({
      size: sizeOf(block) + 1,
      cut: (max) => fitBlock(block, max - 1),
      whole: block,
    })),
    remaining,
  );
  return { ...fitted, content: [...blocks.filter((block) => block !== undefined), note] };
}

interface Part {
  whole: Json;
  size: number;
  cut(max: number): Json | undefined;
}

/** The small parts are kept whole, and the first that does not fit gets what is left. In the order of `parts`. */
function allocate(parts: Part[], remaining: number): (Json | undefined)[] {
  const kept = new Map<Part, Json | undefined>();
  for (const part of parts.toSorted((a, b) => a.size - b.size)) {
    kept.set(part, part.size <= remaining ? part.whole : part.cut(remaining));
    if ((remaining -= part.size) < 0) break;
  }
  return parts.map((part) => kept.get(part));
}

function fitBlock(block: Json, max: number): Json | undefined {
  const text = textOf(block);
  const remaining = max - sizeOf(textBlock('')) + 2;
  if (text === undefined || remaining < 4) return undefined;
  const json = jsonIn(text);
  if (json === undefined) return textBlock(cutText(text, remaining));
  const cut = shrinkUntilFits(remaining, (allowed) => stringifyJson(fit(json, allowed) ?? null));
  return cut === 'null' ? undefined : textBlock(cut);
}

function fit(value: Json, max: number): Json | undefined {
  if (max < 2) return undefined;
  if (typeof value === 'string') return cutText(value, max);
  if (Array.isArray(value)) return fitList(value, max);
  if (!isJsonObject(value)) return sizeOf(value) <= max ? value : undefined;
  const members = Object.entries(value);
  const parts = members.map(([key, whole]) => {
    const label = sizeOf(key) + 2;
    return { whole, size: label + sizeOf(whole), cut: (remaining: number) => fit(whole, remaining - label) };
  });
  const kept = allocate(parts, max - 2);
  return Object.fromEntries(
    members.flatMap(([key], at) => (kept[at] === undefined ? [] : [[key, kept[at]]])),
  );
}

function fitList(items: Json[], max: number): Json[] {
  let remaining = max - 2;
  const end = items.findIndex((item) => (remaining -= sizeOf(item) + 1) < 0);
  if (end !== 0) return end < 0 ? items : items.slice(0, end);
  const first = fit(items[0] ?? null, max - 2);
  return first === undefined ? [] : [first];
}

function cutText(text: string, max: number): string {
  return shrinkUntilFits(max, (length) => text.slice(0, Math.max(length, 0)).replace(/[\ud800-\udbff]$/, ''));
}

/** Escapes and wide characters make a text longer than it was made, by a factor that is known only afterwards. */
function shrinkUntilFits(max: number, make: (allowed: number) => string): string {
  for (let allowed = max; ;) {
    const text = make(allowed);
    const size = sizeOf(text);
    if (size <= max || allowed <= 0) return text;
    allowed = Math.floor(allowed * Math.min(max / size, 0.95));
  }
}
