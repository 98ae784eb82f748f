import { isJsonObject, type Json } from '#json';
import { mapMembers } from './map-members.ts';

/** Cuts every list, at any depth, to its first `max` items. */
export function cutLists(data: Json, max: number): { data: Json; leftOut: number } {
  let leftOut = 0;
  const cut = (value: Json): Json => {
    if (!Array.isArray(value)) return isJsonObject(value) ? mapMembers(value, cut) : value;
    leftOut += Math.max(value.length - max, 0);
    return value.slice(0, max).map(cut);
  };
  const short = cut(data);
  return { data: leftOut > 0 ? short : data, leftOut };
}
