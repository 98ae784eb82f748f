import { z } from 'zod';

/** A call cannot wait for longer than its approval lasts. */
export const approvalsSchema = z
  .strictObject({ wait_seconds: z.number().min(0).max(900).default(0) })
  .prefault({});
