import { isJsonObject } from '#json';

/** `a.b[1].c`, as the API names a field in an error. */
export const keysOf = (path: string) => path.match(/[^.[\]]+/g) ?? [];

export function valueAt(value: unknown, keys: string[]): unknown {
  return keys.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);
}

/** A copy with one field set. `undefined` removes the field, and then any object that this leaves empty. */
export function withValue(value: unknown, [key, ...rest]: string[], leaf: unknown): unknown {
  if (key === undefined) return leaf;
  const inner = withValue(valueAt(value, [key]), rest, leaf);
  if (Array.isArray(value)) return value.with(Number(key), inner ?? {});
  const entries = Object.entries({ ...(isJsonObject(value) && value), [key]: inner });
  const kept = entries.filter(([, member]) => member !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
