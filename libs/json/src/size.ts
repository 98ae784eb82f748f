import { printedForm } from './large-container.ts';
import { ExactNumber, type Json } from './value.ts';

/** Roughly the length of the printed value. Counting stops at `limit`, so a large value costs no more than that. */
export function sizeOf(value: Json | undefined, limit: number): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return 2;
  if (value instanceof ExactNumber) return value.spelling.length + 1;
  const printed = printedForm(value);
  if (printed) return printed.length;
  let size = 3;
  if (Array.isArray(value)) {
    for (const item of value) if ((size += sizeOf(item, limit - size)) >= limit) break;
  } else {
    for (const key in value) if ((size += key.length + 3 + sizeOf(value[key], limit - size)) >= limit) break;
  }
  return size;
}
