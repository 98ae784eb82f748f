import { isJsonObject } from '#json';
import { z } from 'zod';
import { globSchema } from '../glob.ts';
import { nameSchema } from '../name.ts';
import { hostEntrySchema } from '../network/host-list.ts';
import { DESPITE_OTHER_FAULTS, readable } from '../validation.ts';
import { readPathGlob } from './path-glob.ts';
import { readFolder } from './path.ts';
import { rateLimitSchema } from './rate-limit.ts';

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
] as const;

const capabilitySchema = z
  .strictObject({
    tool_pattern: globSchema,
    path_allowlist: z.array(readable(readFolder)).optional(),
    path_denylist: z.array(readable(readPathGlob)).optional(),
    path_base: readable(readFolder).optional(),
    path_args: argumentNamesSchema.optional(),
    command_allowlist: z.array(word).optional(),
    subcommand_allowlist: z
      .union([z.array(word), z.record(word, z.array(word))], {
        error: 'expected a list of subcommands, or a map from each command to such a list',
      })
      .optional(),
    command_args: argumentNamesSchema.optional(),
    domain_allowlist: z.array(hostEntrySchema).optional(),
    destination_args: argumentNamesSchema.optional(),
    max_response_size: z.int().positive().optional(),
    rate_limit: rateLimitSchema.optional(),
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
  name: nameSchema,
  description: z.string().optional(),
  policy: nameSchema.optional(),
  deny_list: z.array(globSchema).default([]),
  capabilities: z.array(capabilitySchema).default([]),
  rate_limit: rateLimitSchema.optional(),
});

export type Capability = z.infer<typeof capabilitySchema>;
export type SecurityContext = z.infer<typeof contextSchema>;
