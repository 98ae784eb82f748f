import { z } from 'zod';

export const cwdSchema = z
  .string()
  .max(4096)
  .regex(/^(?:\/|[A-Za-z]:[\\/]|\\\\)/, 'must be an absolute path')
  .refine((path) => !path.includes('\0'), 'must not hold a NUL character')
  .describe('The folder that the call runs in');
