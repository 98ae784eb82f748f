import { z } from 'zod';
import { nameSchema } from '#policy';

/** How to reach a model's API. */
export const modelApiFields = {
  api: z.enum(['openai', 'anthropic']),
  url: z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' }),
  api_key: z
    .string()
    .regex(/^[\x21-\x7e]+$/, 'must be one word of ASCII text')
    .optional(),
};

const judge = z.strictObject({
  ...modelApiFields,
  model: z.string().min(1),
  timeout_ms: z.int().min(1).max(30_000).default(10_000),
  max_chars: z.int().min(1).default(100_000),
});

export const judgesSchema = z.record(nameSchema, judge).default({});
