import { z } from 'zod';
import { textSchema } from '#store';

export const labelSchema = z.object({
  label: z.string().describe('`*` stands for every label'),
  tool_name: z.string().optional().describe('Of the call that brought it. Missing if earlier state was lost'),
  call_id: z.string().optional(),
  time: z.iso.datetime().optional(),
});

export const labelsQuerySchema = z.strictObject({
  mcp_session_id: textSchema.optional().describe('For a policy with `conversation: mcp_session`'),
});

export const labelsReplySchema = z.object({
  labels: z.array(labelSchema),
  state_lost: z.boolean().describe('Whether it counts as having every label, because its state was lost'),
});
