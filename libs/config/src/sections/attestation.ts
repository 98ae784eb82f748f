import { z } from 'zod';
import { issuerSchema } from '#auth';
import { nameSchema } from '#policy';
import { workspaceSchema } from './workspace.ts';

// Without the separator, "repo:acme*" would also admit whoever registers "acme-evil".
const subjectPattern = z
  .string()
  .regex(/^([^*]+|([^*]*[:/])?\*)$/, 'must be a whole subject, "*", or a prefix that ends in ":*" or "/*"');

export const sessionSecondsSchema = z.int().min(1).max(86_400).default(3600);

/** Whose JWTs prove a workload, and which contexts each subject may ask for. */
export function attestationSchema(folder?: string) {
  const issuer = issuerSchema(folder).safeExtend({
    workspace: workspaceSchema,
    subjects: z
      .record(subjectPattern, z.array(nameSchema))
      .describe(
        'The contexts that each subject may ask for. A key is a whole subject, `*`, or a prefix that ends in `:*` or `/*`',
      ),
    session_seconds: sessionSecondsSchema.describe('How long such a session lasts'),
  });
  return z
    .strictObject({
      issuers: z.array(issuer).default([]).describe('The trusted issuers'),
      failures_per_minute: z
        .int()
        .min(1)
        .default(30)
        .describe('Failed attestations from one address (an IPv6 /64), on each gateway'),
      sessions_per_minute: z
        .int()
        .min(1)
        .default(600)
        .describe('Sessions for one subject, on each `sessions` process'),
    })
    .prefault({});
}
