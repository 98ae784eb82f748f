import { z } from 'zod';
import { sessionSecondsSchema } from '#config';
import { nameSchema } from '#policy';
import { acceptSealNames, endSchema, publicKeySchema, sessionRequestSchema } from '../sessions/schemas.ts';

export const ticketSchema = sessionRequestSchema.extend({
  expires_at: endSchema(1, 'one hour', 10 * 60_000),
  session_seconds: sessionSecondsSchema,
});

export const attestSchema = z.preprocess(
  acceptSealNames,
  z.strictObject({ public_key: publicKeySchema, workload_id: z.string(), security_context: nameSchema }),
);

export type TicketRequest = z.infer<typeof ticketSchema>;
