import { isJsonObject, type Json } from '#json';
import { Fault } from '../validation.ts';

/** Keys of objects and indexes of arrays. */
export type JsonPath = readonly (string | number)[];

const STEP =
  /\.([\p{L}\p{M}\p{N}_-]+)|\[(0|[1-9]\d*)\]|\[("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\]/guy;

export function readJsonPath(text: string): JsonPath | Fault {
  const steps = [...text.slice(1).matchAll(STEP)];
  if (text !== `$${steps.map(([written]) => written).join('')}`) {
    return new Fault(
      'write $, $.a.b, $.a[1].k or $["a b"]; there are no wildcards, filters, slices or descent',
    );
  }
  return steps.map(
    ([, key, index, quoted]) => key ?? (quoted ? (JSON.parse(quoted) as string) : Number(index)),
  );
}

export function valueAt(root: Json | undefined, path: JsonPath): Json | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isJsonObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}
