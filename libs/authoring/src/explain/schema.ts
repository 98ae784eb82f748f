import { z } from 'zod';
import { eventSchema } from '#events';

const decidedBySchema = z.object({
  kind: z.enum(['rule', 'default_verdict', 'constraint']),
  context: z.string().optional().describe("The session's context"),
  policy_id: z.int().optional(),
  policy: z.string().optional().describe('The name of the policy'),
  rule_id: z.int().optional(),
  field: z.string().optional().describe('Of a constraint: its key, such as `path_allowlist`'),
  yaml: z.string().describe('The rule or the constraint as it is now'),
  file: z
    .string()
    .optional()
    .describe('The config file that owns it. Missing if it was made through the API'),
  line: z.int().optional(),
});

const fixSchema = z.object({
  summary: z.string().describe('What to change, and where'),
  yaml: z.string().describe('The text to put there'),
  verdict: z.string().describe('What the call gets after the change'),
  test: z.string().describe('A file for `callward policy test` that passes once the change is made'),
});

export const explanationSchema = z.object({
  call_id: z.string(),
  outcome: z.enum(['refused', 'held', 'allowed']),
  code: z.int().optional(),
  name: z.string().optional().describe('The name of the code'),
  cause: z.string().describe('Why, in sentences'),
  advice: z.string().optional().describe('What to do about it'),
  event: eventSchema.describe('The event that holds the outcome'),
  events: z.array(eventSchema).describe('The events of the call, oldest first'),
  decided_by: decidedBySchema.optional().describe('Set if a rule or a constraint decided, and still exists'),
  labels: z
    .array(z.object({ label: z.string(), tool_name: z.string().optional(), call_id: z.string().optional() }))
    .describe("The conversation's labels at the time, each with the call that brought it"),
  fix: fixSchema.optional().describe('The narrowest exception that lets the call through'),
  needs_args: z.boolean().describe('Whether a fix can be worked out if the request has `args`'),
  notes: z.array(z.string()).describe('Why there is no fix, or what has changed since the call'),
});

export type Explanation = z.infer<typeof explanationSchema>;
export type DecidedBy = z.infer<typeof decidedBySchema>;
export type Fix = z.infer<typeof fixSchema>;
