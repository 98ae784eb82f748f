import { z } from 'zod';
import { clauseSchema, DEFAULT_POLICY_LIMITS, nameSchema } from '#policy';
import { LEAST_BUDGET } from './budget.ts';
import { PLACEHOLDER } from './guidance.ts';
import { PATH_HINT, readPath } from './paths.ts';

export const pathSchema = z.string().max(256).refine(readPath, PATH_HINT);

/** Which of the config's `judges` are asked, and how their answers are joined. */
export const panelSchema = z.strictObject({
  judges: z.array(nameSchema).min(1),
  strategy: z.enum(['fallback', 'consensus']).default('fallback'),
});

const clauses = z.array(clauseSchema(DEFAULT_POLICY_LIMITS.maxRegexBytes));

const rule = z.strictObject({
  when: z
    .preprocess((when) => (Array.isArray(when) ? { clauses: when } : when), z.strictObject({ clauses }))
    .optional(),
  text: z
    .string()
    .min(1)
    .refine(
      (text) => [...text.matchAll(PLACEHOLDER)].every(([, path = '']) => readPath(path.trim())),
      `between {{ and }}, ${PATH_HINT}`,
    ),
});

export const presentSchema = z
  .strictObject({
    max_items: z.int().min(1).optional(),
    fields: z.array(pathSchema).optional(),
    redact: z.array(pathSchema).min(1).optional(),
    censor: z.string().optional(),
    select: z.boolean().optional(),
    rules: z.array(rule).optional(),
    table: z.array(pathSchema).min(1).optional(),
    prompt_firewall: panelSchema
      .extend({ screen: z.array(z.enum(['result', 'descriptions'])).default([]) })
      .optional(),
    max_bytes: z.int().min(LEAST_BUDGET).optional(),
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
