import { z } from 'zod';

/** A double underscore is kept free: it joins a connector's name to its tool's. */
export const nameSchema = z
  .string()
  .max(128)
  .regex(/^(?!.*__)[\w-]+$/, 'use letters, digits, "-" and single "_"');
