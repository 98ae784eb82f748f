import { z } from 'zod';
import { EFFECTS } from '../action/action.ts';

export const UNTRUSTED = 'untrusted';
/** Stands for all labels, in a conversation whose state was lost. */
export const EVERY_LABEL = '*';

const labelSchema = z
  .string()
  .regex(/^[a-z][a-z\d_-]{0,63}$/, 'a label is up to 64 lower-case letters, digits, "_" and "-"');

export const labelsSchema = z.array(labelSchema).max(32);

/** The user's own request. */
export const taskSchema = z.string().max(100_000);

export const flowSettingsSchema = z.strictObject({
  returns: labelsSchema
    .optional()
    .describe(
      'The labels that its results and errors put on the conversation, such as `untrusted` or `private`',
    ),
  effect: z
    .enum(EFFECTS)
    .optional()
    .describe(
      "`read`, `write` (the user's own data, and can be undone), `send` (reaches somebody else) or `destroy`",
    ),
  target_args: z
    .array(z.string().min(1))
    .optional()
    .describe('The arguments that say who or what receives a `send`. With `[]`, its audience is fixed'),
});

export type FlowSettings = z.infer<typeof flowSettingsSchema> & { trusted_fields?: string[] };
