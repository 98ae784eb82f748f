import { z } from 'zod';

export const auditSchema = z
  .strictObject({
    payloads: z.boolean().default(false),
    retention_days: z.number().positive().max(36_500).optional(),
  })
  .prefault({});
