import { z } from 'zod';
import { clauseSchema, DEFAULT_POLICY_LIMITS, nameSchema } from '#policy';
import { MIN_BUDGET } from './budget.ts';
import { PATH_HINT, PLACEHOLDER, readPath } from './paths.ts';

export const pathSchema = z.string().max(256).refine(readPath, PATH_HINT);

/** Which of the config's `judges` are asked, and how their answers are joined. */
export const panelSchema = z.strictObject({
  judges: z.array(nameSchema).min(1).describe('Names from the section `judges`'),
  strategy: z
    .enum(['fallback', 'consensus'])
    .default('fallback')
    .describe(
      '`fallback`: the first that answers decides. `consensus`: all are asked at once, and all must say safe',
    ),
});

const clauses = z.array(clauseSchema(DEFAULT_POLICY_LIMITS.maxRegexBytes)).describe('All must hold');

const rule = z.strictObject({
  when: z
    .preprocess((when) => (Array.isArray(when) ? { clauses: when } : when), z.strictObject({ clauses }))
    .optional()
    .describe(
      'When it applies: clauses on the whole, unmasked data. They may also be written as a bare list',
    ),
  text: z
    .string()
    .min(1)
    .refine(
      (text) => [...text.matchAll(PLACEHOLDER)].every(([, path = '']) => readPath(path.trim())),
      `between {{ and }}, ${PATH_HINT}`,
    )
    .describe('The guidance. `{{path}}` quotes the masked data'),
});

export const presentSchema = z
  .strictObject({
    max_items: z.int().min(1).optional().describe('Cuts every list, and says how many items were left out'),
    fields: z.array(pathSchema).optional().describe('Keeps only these paths'),
    redact: z.array(pathSchema).min(1).optional().describe('These paths are masked'),
    censor: z
      .string()
      .optional()
      .describe('The replacement text for masked values. The default is `[REDACTED]`'),
    select: z.boolean().optional().describe('The agent may pass `_select: [path]` to get less'),
    rules: z.array(rule).optional().describe('Guidance for the model, as further text blocks'),
    table: z
      .array(pathSchema)
      .min(1)
      .optional()
      .describe('Adds a Markdown table of these fields, for the data or its first list'),
    prompt_firewall: panelSchema
      .extend({
        screen: z
          .array(z.enum(['result', 'descriptions']))
          .default([])
          .describe(
            'What else the judges read. With `result`, a result is withheld unless they find it safe. With `descriptions`, a tool is hidden unless they find its description safe',
          ),
      })
      .optional()
      .describe('The judges that read the guidance'),
    max_bytes: z
      .int()
      .min(MIN_BUDGET)
      .optional()
      .describe(
        'The budget for the whole result. It cuts at an item or a character, keeps JSON valid, and says so',
      ),
  })
  .refine(({ censor, redact }) => censor === undefined || redact, {
    path: ['censor'],
    error: 'has no effect without redact',
  });

export type Panel = z.output<typeof panelSchema>;
export type PresentSettings = z.output<typeof presentSchema>;

/** The part of a tool's settings that shapes its results. */
export interface ResultSettings {
  present?: PresentSettings;
  sandbox?: boolean;
}
