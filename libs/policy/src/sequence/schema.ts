import { isJsonObject } from '#json';
import { z } from 'zod';
import { globSchema } from '../glob.ts';
import { nameSchema } from '../name.ts';

const stepSchema = z.strictObject({
  match: globSchema.describe('The tool, as a glob'),
  min_count: z.int().min(1).max(1000).optional().describe('How many calls the step needs. The default is 1'),
  egress: z.boolean().optional().describe('The call must have a destination'),
});

const actionSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('revoke_session').describe('What to do') }),
  z.strictObject({ type: z.literal('halt_session') }),
  z.strictObject({
    type: z.literal('halt_connector'),
    connector: nameSchema.describe('For `halt_connector`: the connector to halt'),
  }),
  z.strictObject({
    type: z.literal('webhook'),
    name: nameSchema.describe('For `webhook`: the webhook to notify'),
  }),
]);

export const sequenceSchema = z.strictObject({
  window_seconds: z
    .number()
    .min(0)
    .optional()
    .describe('The most time from the first call to the last; 0 or absent for no limit'),
  steps: z
    .array(stepSchema)
    .min(1, 'needs at least one step')
    .max(32)
    .describe('The steps that calls must meet, in order. At most 32'),
  actions: z.array(actionSchema).max(16).optional().describe('What to do after a match. At most 16 actions'),
  enforce: z.literal('inline').optional().describe('Stops the call that would complete the chain'),
});

export type Sequence = z.infer<typeof sequenceSchema>;

interface RuleFields {
  stage?: string;
  verdict: string;
  args_match?: unknown;
  sequence?: Sequence;
}

/** What a rule with a `sequence` may not also say. Any field may still be of the wrong type. */
export function checkSequenceRule(
  { stage, verdict, args_match, sequence }: RuleFields,
  refuse: (path: string[], message: string) => void,
): void {
  if (!isJsonObject(sequence)) return;
  if (stage && stage !== 'mcp' && stage !== 'response') {
    refuse(['stage'], 'a sequence counts calls at the stage mcp or response');
  }
  if (isJsonObject(args_match) && Array.isArray(args_match['clauses']) && args_match['clauses'].length > 0) {
    refuse(['args_match'], 'does not go with a sequence, which is matched on events that hold no arguments');
  }
  if (sequence.enforce === 'inline' && verdict !== 'deny' && verdict !== 'pending_approval') {
    refuse(['verdict'], 'must be deny or pending_approval with "enforce: inline"');
  }
}
