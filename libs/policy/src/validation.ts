import { isJsonObject } from '#json';
import { z } from 'zod';

/** Why a piece of a context or rule cannot be read, in words for its author. */
export class Fault {
  constructor(readonly message: string) {}
}

/** A string that `read` can read. Saving and compiling share each reader, so they cannot disagree. */
export function readable(read: (text: string) => unknown) {
  return z.string().superRefine((text, context) => {
    const result = read(text);
    if (result instanceof Fault) context.addIssue({ code: 'custom', message: result.message });
  });
}

/** For the compilers, whose input has passed its schema. */
export function valid<Value>(result: Value | Fault): Value {
  if (result instanceof Fault) throw new Error(`cannot compile what was not validated: ${result.message}`);
  return result;
}

/** Runs a check across fields even when some are wrong, so that all faults come together. It must trust no field. */
export const DESPITE_OTHER_FAULTS = { when: ({ value }: { value: unknown }) => isJsonObject(value) };
