import { z } from 'zod';

export const overviewQuerySchema = z.strictObject({ range: z.enum(['hour', 'day', 'week']).default('hour') });

export const overviewSchema = z.object({
  since: z.iso.datetime(),
  step_seconds: z.int(),
  steps: z.int(),
  calls: z.array(z.object({ step: z.int().describe('From 0'), verdict: z.string(), count: z.int() })),
  refused_tools: z.array(z.object({ tool_name: z.string(), count: z.int() })),
  rules: z.array(z.object({ id: z.int(), label: z.string().optional(), count: z.int() })),
  uncounted: z
    .int()
    .describe('The newest events that are not in these counts yet. Each request takes in more'),
});

export type OverviewQuery = z.output<typeof overviewQuerySchema>;
export type Overview = z.output<typeof overviewSchema>;
