import { z } from 'zod';
import { issuerSchema, secureUrlSchema } from '#issuers';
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

/** The public client as which the console sends people to the issuer. */
const consoleClient = z.strictObject({
  client_id: z.string().min(1),
  scope: z.string().min(1).default('openid profile email'),
  /** Added to the authorization request. */
  parameters: z.record(z.string(), z.string()).default({}),
  /** Where the issuer's token endpoint is, if not at the issuer's own origin. */
  origins: z.array(secureUrlSchema).default([]),
});

/** The issuers whose tokens sign operators in. The first entry of `operators` that a token matches says as what. */
export function oidcSchema(folder?: string) {
  const entry = issuerSchema(folder)
    .safeExtend({
      name_claim: z.string().min(1).default('sub'),
      operators: z.array(grant).min(1),
      console: consoleClient.optional(),
    })
    .refine(({ issuer, console }) => !console || secureUrlSchema.safeParse(issuer).success, {
      path: ['console'],
      error: 'needs an issuer that is an https URL (http only on loopback)',
    });
  return z.array(entry).default([]);
}
