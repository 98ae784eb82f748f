import { isJsonObject, stringifyJson } from '#json';

/** Something that both sides changed. The merged value has the user's own. */
export interface Clash {
  path: string;
  theirs: unknown;
}

export const isSame = (a: unknown, b: unknown): boolean => {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((x, at) => isSame(x, b[at]));
  if (isJsonObject(a) && isJsonObject(b))
    return Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key]));
  return a === b || stringifyJson([a]) === stringifyJson([b]);
};

/** Applies to `theirs` the changes that lead from `base` to `mine`. */
export function merge<Value>(base: Value, mine: Value, theirs: Value): { value: Value; clashes: Clash[] } {
  const clashes: Clash[] = [];
  return { value: mergeAt('', [base, mine, theirs], clashes) as Value, clashes };
}

function mergeAt(path: string, sides: unknown[], clashes: Clash[]): unknown {
  const [base, mine, theirs] = sides;
  if (isSame(base, mine)) return theirs;
  if (isSame(base, theirs) || isSame(mine, theirs)) return mine;
  if (isJsonObject(mine) && isJsonObject(theirs)) {
    const objects = [isJsonObject(base) ? base : {}, mine, theirs];
    const entries = Object.keys({ ...theirs, ...mine }).map((key) => {
      const members = objects.map((side) => side[key]);
      return [key, mergeAt(path ? `${path}.${key}` : key, members, clashes)];
    });
    return Object.fromEntries(entries.filter(([, member]) => member !== undefined));
  }
  const [before, own, other] = sides.map(itemsOf);
  if (before && own && other && mine && theirs) {
    return orderOf(before, own, other).flatMap((key) => {
      const versions = [before, own, other].map((side) => side.get(key));
      return [mergeAt(`${path}[${key}]`, versions, clashes)].filter((item) => item !== undefined);
    });
  }
  clashes.push({ path, theirs });
  return mine;
}

type Items = Map<string, unknown>;

/** A rule is known by its id, a capability by its tools, and anything else by its value. */
function itemsOf(list: unknown = []): Items | undefined {
  if (!Array.isArray(list)) return undefined;
  const keyOf = (item: unknown) =>
    stringifyJson(isJsonObject(item) ? (item['id'] ?? item['tool_pattern'] ?? item) : item);
  const items = new Map(list.map((item: unknown) => [keyOf(item), item]));
  return items.size === list.length ? items : undefined;
}

/** The order of the side that moved items. What only the other side has comes after the item that it follows there. */
function orderOf(base: Items, mine: Items, theirs: Items): string[] {
  const shared = (side: Items, other: Items) => [...side.keys()].filter((key) => other.has(key));
  const [leading, other] = isSame(shared(base, mine), shared(mine, base)) ? [theirs, mine] : [mine, theirs];
  const order = [...leading.keys()];
  let at = 0;
  for (const key of other.keys()) {
    if (leading.has(key)) at = order.indexOf(key) + 1;
    else order.splice(at++, 0, key);
  }
  return order;
}
