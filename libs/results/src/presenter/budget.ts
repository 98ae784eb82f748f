import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { blocksOf, textBlock, textOf } from './draft.ts';
import { jsonIn } from './json-text.ts';

export const LEAST_BUDGET = 256;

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
  let room = budget - sizeOf(fitted);

  if (structuredContent !== undefined) {
    const cut = fit(structuredContent, Math.floor(room * 0.4)) ?? null;
    fitted['structuredContent'] = cut;
    room -= STRUCTURED_KEY + sizeOf(cut);
  }
  // The first block is the data. Those after it are short guidance, which the data must not push out.
  const blocks = shareOut(
    blocksOf(result).map((block) => ({
      size: sizeOf(block) + 1,
      cut: (most) => fitBlock(block, most - 1),
      whole: block,
    })),
    room,
  );
  return { ...fitted, content: [...blocks.filter((block) => block !== undefined), note] };
}

interface Part {
  whole: Json;
  size: number;
  cut(most: number): Json | undefined;
}

/** The small parts are kept whole, and the first that does not fit gets what is left. In the order of `parts`. */
function shareOut(parts: Part[], room: number): (Json | undefined)[] {
  const kept = new Map<Part, Json | undefined>();
  for (const part of parts.toSorted((a, b) => a.size - b.size)) {
    kept.set(part, part.size <= room ? part.whole : part.cut(room));
    if ((room -= part.size) < 0) break;
  }
  return parts.map((part) => kept.get(part));
}

function fitBlock(block: Json, most: number): Json | undefined {
  const text = textOf(block);
  const room = most - sizeOf(textBlock('')) + 2;
  if (text === undefined || room < 4) return undefined;
  const json = jsonIn(text);
  if (json === undefined) return textBlock(cutText(text, room));
  const cut = shrinkUntilFits(room, (allowed) => stringifyJson(fit(json, allowed) ?? null));
  return cut === 'null' ? undefined : textBlock(cut);
}

function fit(value: Json, most: number): Json | undefined {
  if (most < 2) return undefined;
  if (typeof value === 'string') return cutText(value, most);
  if (Array.isArray(value)) return fitList(value, most);
  if (!isJsonObject(value)) return sizeOf(value) <= most ? value : undefined;
  const members = Object.entries(value);
  const parts = members.map(([key, whole]) => {
    const label = sizeOf(key) + 2;
    return { whole, size: label + sizeOf(whole), cut: (room: number) => fit(whole, room - label) };
  });
  const kept = shareOut(parts, most - 2);
  return Object.fromEntries(
    members.flatMap(([key], at) => (kept[at] === undefined ? [] : [[key, kept[at]]])),
  );
}

function fitList(items: Json[], most: number): Json[] {
  let room = most - 2;
  const end = items.findIndex((item) => (room -= sizeOf(item) + 1) < 0);
  if (end !== 0) return end < 0 ? items : items.slice(0, end);
  const first = fit(items[0] ?? null, most - 2);
  return first === undefined ? [] : [first];
}

function cutText(text: string, most: number): string {
  return shrinkUntilFits(most, (length) =>
    text.slice(0, Math.max(length, 0)).replace(/[\ud800-\udbff]$/, ''),
  );
}

/** Escapes and wide characters make a text longer than it was made, by a factor that is known only afterwards. */
function shrinkUntilFits(most: number, make: (allowed: number) => string): string {
  for (let allowed = most; ;) {
    const text = make(allowed);
    const size = sizeOf(text);
    if (size <= most || allowed <= 0) return text;
    allowed = Math.floor(allowed * Math.min(most / size, 0.95));
  }
}
