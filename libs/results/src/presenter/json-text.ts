import { type Json, parseJson } from '#json';

/** The object or list that a text holds, if it holds one. */
export function jsonIn(text: string, start = /^\s*[[{]/): Json | undefined {
  if (!start.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
