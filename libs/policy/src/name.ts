import { z } from 'zod';

/** `mcp__<server>__<tool>` and `<server>__<tool>` as `<server>.<tool>`. Any other name is left as it is. */
export function dottedName(name: string): string {
  return name.replace(/^(?:mcp__)?([^.*]+?)__(?=.)/s, '$1.');
}

/** A double underscore is kept free: it joins a connector's name to its tool's. */
export const nameSchema = z
  .string()
  .max(128)
  .regex(/^(?!.*__)[\w-]+$/, 'use letters, digits, "-" and single "_"');
