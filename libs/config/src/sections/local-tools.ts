import { z } from 'zod';
import { isJsonObject, type JsonObject } from '#json';
import { compileArgumentCheck, globSchema } from '#policy';
import { toolSettings } from './connectors.ts';
import { workspaceSchema } from './workspace.ts';

const input = z.custom<JsonObject>(isJsonObject, 'must be a JSON Schema').transform((schema, context) => {
  try {
    return { schema, check: compileArgumentCheck(schema, { picky: true }) };
  } catch (error) {
    context.addIssue({ code: 'custom', message: (error as Error).message });
    return z.NEVER;
  }
});

const localTool = toolSettings
  .pick({
    cost_cents: true,
    destination_args: true,
    destinations: true,
    programs: true,
    input_firewall: true,
    present: true,
    returns: true,
    effect: true,
    target_args: true,
    trusted_fields: true,
  })
  .extend({
    workspace: workspaceSchema,
    input_schema: input
      .optional()
      .describe('A JSON Schema for its arguments, of draft 2020-12 or, if `$schema` says so, draft 7'),
  });

/** Tools that agents run themselves after asking the evaluate hook, by name or glob. */
export const localToolsSchema = z.record(globSchema, localTool).default({});
