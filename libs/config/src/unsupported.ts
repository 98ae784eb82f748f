import type { Path } from './faults.ts';

/** Keys that are reserved for features Callward does not have, by where they stand (`*` is any name). */
const UNSUPPORTED: Record<string, readonly string[]> = {
  '': ['providers'],
};

export function isUnsupported(parent: Path, key: string): boolean {
  const place = parent.map((step, index) => (index % 2 === 1 ? '*' : step)).join('.');
  return UNSUPPORTED[place]?.includes(key) ?? false;
}
