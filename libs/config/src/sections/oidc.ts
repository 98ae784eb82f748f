import { z } from 'zod';
import { issuerSchema } from '#issuers';
import { grantSchema } from './grant.ts';
import { workspaceSchema } from './workspace.ts';

const grant = grantSchema.safeExtend({
  /** Each claim must have this value, or be a list that holds it. */
  claims: z
    .record(z.string(), z.union([z.string(), z.boolean()]))
    .refine((claims) => Object.keys(claims).length > 0, {
      error: 'name at least one claim, or everybody who can sign in at the issuer would match',
    }),
  workspace: workspaceSchema,
});

/** The issuers whose tokens sign operators in. The first entry of `operators` that a token matches says as what. */
export function oidcSchema(folder?: string) {
  const entry = issuerSchema(folder).safeExtend({
    name_claim: z.string().min(1).default('sub'),
    operators: z.array(grant).min(1),
  });
  return z.array(entry).default([]);
}
