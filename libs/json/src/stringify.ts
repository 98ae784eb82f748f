import { printMarked } from './marker.ts';

/** `JSON.stringify`, with each number spelled as `parseJson` found it. */
export function stringifyJson(
  value: unknown,
  replacer?: (key: string, value: unknown) => unknown,
  indent?: number,
): string {
  return printMarked(() => JSON.stringify(value, replacer, indent), !replacer && !indent);
}
