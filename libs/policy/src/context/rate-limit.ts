import { z } from 'zod';

const MAX_WINDOW_SECONDS = 31 * 86_400;

export const rateLimitSchema = z.strictObject({
  calls: z.int32().min(1).describe('How many calls fit in the window'),
  per_seconds: z.int().min(1).max(MAX_WINDOW_SECONDS).describe('The length of the sliding window'),
  per: z
    .enum(['session', 'subject', 'workspace'])
    .optional()
    .describe(
      'Who shares the limit: each session alone (the default), all sessions with the same `sub`, or the whole workspace',
    ),
});

export interface RateLimit extends Required<z.infer<typeof rateLimitSchema>> {
  /** Within a workspace, two limits count the same calls exactly if they have the same id. */
  id: string;
}

/** `owner` names the context, or the context and the capability. */
export function compileRateLimit(
  limit: z.infer<typeof rateLimitSchema> | undefined,
  ...owner: string[]
): RateLimit[] {
  if (!limit) return [];
  const { calls, per_seconds, per = 'session' } = limit;
  return [{ calls, per_seconds, per, id: JSON.stringify([...owner, calls, per_seconds, per]) }];
}
