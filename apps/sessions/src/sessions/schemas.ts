import { z } from 'zod';
import { isJsonObject } from '#json';
import { globSchema, nameSchema, taskSchema } from '#policy';
import { isOAuthSessionId } from '#seal';
import { textSchema, timeSchema } from '#store';

const HOUR_MS = 3_600_000;

/** SEAL's own names for our fields. */
const SEAL_NAMES = {
  execution_id: 'session_id',
  public_key_b64: 'public_key',
  security_context_name: 'security_context',
};

/** Where both names are given with different values, SEAL's stays, and is refused as an unknown field. */
export function acceptSealNames(input: unknown): unknown {
  if (!isJsonObject(input)) return input;
  const renamed = { ...input };
  for (const [theirs, ours] of Object.entries(SEAL_NAMES)) {
    const value = input[theirs];
    if (value === undefined || (input[ours] ?? value) !== value) continue;
    renamed[ours] = value;
    delete renamed[theirs];
  }
  return renamed;
}

export const publicKeySchema = z
  .base64('must be 32 raw bytes in base64')
  .refine((key) => Buffer.byteLength(key, 'base64') === 32, 'must be 32 raw bytes in base64');

export function endSchema(mostHours: number, inWords: string, usualMs = HOUR_MS) {
  return timeSchema
    .refine((end) => end.getTime() > Date.now(), 'must be in the future')
    .refine((end) => end.getTime() <= Date.now() + mostHours * HOUR_MS, `must be at most ${inWords} from now`)
    .default(() => new Date(Date.now() + usualMs));
}

/** What an operator says of a session, whether it is opened now or later, by a ticket. */
export const sessionRequestSchema = z.strictObject({
  security_context: nameSchema,
  sub: textSchema.optional(),
  wid: textSchema.optional(),
  allowed_tool_patterns: z.array(textSchema.pipe(globSchema)).max(1000).optional(),
});

const anySession = sessionRequestSchema.extend({
  session_id: nameSchema
    .refine((id) => !isOAuthSessionId(id), 'is of the form that is kept for OAuth callers')
    .optional(),
  launcher_only: z.boolean().optional(),
  task: taskSchema.optional(),
  resumes: z.union([nameSchema, z.literal(true)]).optional(),
});

export const openSessionSchema = z.preprocess(
  acceptSealNames,
  z.discriminatedUnion('auth', [
    anySession.extend({
      auth: z.literal('signed').optional(),
      public_key: publicKeySchema,
      expires_at: endSchema(24, '24 hours'),
    }),
    anySession.extend({ auth: z.literal('bearer'), expires_at: endSchema(90 * 24, '90 days') }),
  ]),
);

export const sessionIdSchema = z.object({ id: textSchema });

export const addTaskSchema = sessionIdSchema.extend({ body: z.strictObject({ task: taskSchema }) });

export type SessionRequest = z.infer<typeof sessionRequestSchema>;
export type OpenSession = z.infer<typeof openSessionSchema>;
