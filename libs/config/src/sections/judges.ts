import { z } from 'zod';
import { nameSchema } from '#policy';

const judge = z.strictObject({
  api: z.enum(['openai', 'anthropic']),
  url: z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' }),
  model: z.string().min(1),
  api_key: z
    .string()
    .regex(/^[\x21-\x7e]+$/, 'must be one word of ASCII text')
    .optional(),
  timeout_ms: z.int().min(1).max(30_000).default(10_000),
  max_chars: z.int().min(1).default(100_000),
});

export const judgesSchema = z.record(nameSchema, judge).default({});
