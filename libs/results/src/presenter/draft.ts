import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import { jsonIn } from './json-text.ts';

/** A result on its way through the layers. */
export interface Draft {
  result: JsonObject;
  /** Its `structuredContent`, or else the JSON in its text; several such blocks are a list. */
  data: Json | undefined;
  /** Set once a layer has changed the data. With `dataOnly`, the rest of the result is dropped. */
  rewrite?: 'keepOtherBlocks' | 'dataOnly';
  /** What the layers have to tell the model. */
  notes: string[];
}

export function draftOf(result: JsonObject): Draft {
  const { structuredContent } = result;
  if (structuredContent !== undefined) return { result, data: structuredContent, notes: [] };
  const found = blocksOf(result)
    .map(jsonOfBlock)
    .filter((json) => json !== undefined);
  return { result, data: found.length > 1 ? found : found[0], notes: [] };
}

/** Builds the result: its text block is regenerated if the data changed, and notes and `further` are appended. */
export function assemble({ result, data, rewrite, notes }: Draft, further: readonly string[]): JsonObject {
  const added = [...notes, ...further].map(textBlock);
  if (!rewrite || data === undefined) {
    return added.length > 0 ? { ...result, content: [...blocksOf(result), ...added] } : result;
  }
  const { structuredContent, isError, ...rest } = result;
  const others =
    rewrite === 'dataOnly' ? [] : blocksOf(result).filter((block) => jsonOfBlock(block) === undefined);
  const assembled: JsonObject = rewrite === 'dataOnly' ? {} : rest;
  assembled['content'] = [
    textBlock(typeof data === 'string' ? data : stringifyJson(data)),
    ...others,
    ...added,
  ];
  // Some clients hold even an error's `structuredContent` to the schema.
  const isStructured =
    structuredContent !== undefined && !isError && isJsonObject(data) === isJsonObject(structuredContent);
  if (isStructured) assembled['structuredContent'] = data;
  if (isError !== undefined) assembled['isError'] = isError === true;
  return assembled;
}

export function blocksOf({ content }: JsonObject): Json[] {
  return Array.isArray(content) ? content : [];
}

export function textOf(block: Json): string | undefined {
  return isJsonObject(block) && block['type'] === 'text' && typeof block['text'] === 'string'
    ? block['text']
    : undefined;
}

export function textBlock(text: string): JsonObject {
  return { type: 'text', text };
}

function jsonOfBlock(block: Json): Json | undefined {
  return jsonIn(textOf(block) ?? '');
}
