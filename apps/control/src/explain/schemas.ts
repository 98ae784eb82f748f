import { z } from 'zod';
import { isJsonObject, type JsonObject } from '#json';
import { cwdSchema } from '#policy';
import { callIdIn } from '#refusal';

export const explainSchema = z.strictObject({
  call: z
    .string()
    .max(100_000)
    .describe("The call's id, or the text of its refusal")
    .transform((text, context) => {
      const id = callIdIn(text);
      if (id === undefined) context.addIssue('must be a call id, or a refusal that has "call_id" in it');
      return id ?? z.NEVER;
    }),
  args: z
    .unknown()
    .refine((args): args is JsonObject => isJsonObject(args), 'must be an object')
    .meta({ type: 'object', additionalProperties: true })
    .optional()
    .describe("The call's arguments, which no event holds. A fix for a rule or a constraint needs them"),
  cwd: cwdSchema.optional().describe('The folder that the call ran in'),
});

export type Explain = z.output<typeof explainSchema>;
