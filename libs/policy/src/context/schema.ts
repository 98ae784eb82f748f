import { isJsonObject } from '#json';
import { z } from 'zod';
import { globSchema } from '../glob.ts';
import { nameSchema } from '../name.ts';
import { hostEntrySchema } from '../network/host-list.ts';
import { DESPITE_OTHER_FAULTS, readable } from '../validation.ts';
import { readPathGlob } from './path-glob.ts';
import { readFolder } from './path.ts';
import { rateLimitSchema } from './rate-limit.ts';
import { sqlSchema } from './sql-constraint.ts';

const word = z
  .string()
  .regex(/^[^\s*?;&|<>$`'"()]+$/, 'would match nothing: write one word, with no wildcard or shell syntax');

export const argumentNamesSchema = z.array(
  z.string().regex(/^(?!\$\.)[^*]+$/, "write an argument's name; it is looked for at any depth"),
);

/** Each setting, and the lists of which it needs one to have any effect. */
const SETTINGS = [
  ['path_base', 'path_allowlist', 'path_denylist'],
  ['path_args', 'path_allowlist', 'path_denylist'],
  ['command_args', 'command_allowlist', 'subcommand_allowlist'],
  ['destination_args', 'domain_allowlist'],
  ['sql_args', 'sql'],
] as const;

const capabilitySchema = z
  .strictObject({
    tool_pattern: globSchema.describe('The tools that it allows, as a glob'),
    path_allowlist: z
      .array(readable(readFolder))
      .optional()
      .describe('Every path must lie in one of these folders'),
    path_denylist: z
      .array(readable(readPathGlob))
      .optional()
      .describe('No path may match one of these globs'),
    path_base: readable(readFolder)
      .optional()
      .describe('The folder from which the tool resolves relative paths. Without it they are refused'),
    path_args: argumentNamesSchema
      .optional()
      .describe('The arguments that hold paths, in place of the usual ones'),
    command_allowlist: z.array(word).optional().describe('Every command in the line must be listed'),
    subcommand_allowlist: z
      .union([z.array(word), z.record(word, z.array(word))], {
        error: 'expected a list of subcommands, or a map from each command to such a list',
      })
      .optional()
      .describe(
        "Each command's first argument must be listed: one list for all commands, or a list for each",
      ),
    command_args: argumentNamesSchema
      .optional()
      .describe('The arguments that hold commands, in place of the usual ones'),
    domain_allowlist: z.array(hostEntrySchema).optional().describe("Every destination's host must be listed"),
    destination_args: argumentNamesSchema
      .optional()
      .describe('The arguments that hold destinations, in place of the usual ones'),
    sql: sqlSchema.optional().describe('Limits the statements, tables and functions of every query'),
    sql_args: argumentNamesSchema
      .optional()
      .describe('The arguments that hold SQL, in place of the usual ones'),
    max_response_size: z.int().positive().optional().describe('The most bytes that a result may have'),
    rate_limit: rateLimitSchema.optional().describe('Limits the calls of this capability'),
  })
  .superRefine((capability, context) => {
    const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
    for (const [setting, ...lists] of SETTINGS) {
      if (capability[setting] !== undefined && lists.every((list) => capability[list] === undefined)) {
        refuse([setting], `has no effect without ${lists.join(' or ')}`);
      }
    }
    const { command_allowlist: commands, subcommand_allowlist: subcommands } = capability;
    if (!Array.isArray(commands) || !isJsonObject(subcommands)) return;
    const listed = new Set(commands);
    for (const command of Object.keys(subcommands).filter((key) => !listed.has(key))) {
      refuse(
        ['subcommand_allowlist', command],
        'would match nothing: the command is not in command_allowlist',
      );
    }
  }, DESPITE_OTHER_FAULTS);

export const contextSchema = z.strictObject({
  name: nameSchema.describe('Its name, distinct within the workspace'),
  description: z.string().optional().describe('Free text for operators. It has no effect'),
  policy: nameSchema
    .optional()
    .describe("The policy for its calls. If not set, the workspace's default policy applies"),
  deny_list: z
    .array(globSchema)
    .default([])
    .describe('Tools that are refused whatever the capabilities say, as globs'),
  capabilities: z
    .array(capabilitySchema)
    .default([])
    .describe('What it allows. The first whose pattern matches the tool decides'),
  rate_limit: rateLimitSchema.optional().describe('Limits all calls in this context'),
});

export type Capability = z.infer<typeof capabilitySchema>;
export type SecurityContext = z.infer<typeof contextSchema>;
