import { z } from 'zod';
import { issuerSchema, secureUrlSchema } from '#auth';
import { grantSchema } from './grant.ts';
import { workspaceSchema } from './workspace.ts';

const grant = grantSchema.safeExtend({
  claims: z
    .record(z.string(), z.union([z.string(), z.boolean()]))
    .refine((claims) => Object.keys(claims).length > 0, {
      error: 'name at least one claim, or everybody who can sign in at the issuer would match',
    })
    .describe('Each claim must have this value, or be a list that holds it'),
  workspace: workspaceSchema,
});

/** The public client as which the console sends people to the issuer. */
const consoleClient = z.strictObject({
  client_id: z
    .string()
    .min(1)
    .describe('If it is also the `audience`, the console sends the ID token, and otherwise the access token'),
  scope: z.string().min(1).default('openid profile email').describe('The scopes to ask for'),
  parameters: z
    .record(z.string(), z.string())
    .default({})
    .describe('Added to the authorization request, such as `audience` or `resource`'),
  origins: z
    .array(secureUrlSchema)
    .default([])
    .describe("Where the token endpoint is, if not at the issuer's own origin"),
});

/** The issuers whose tokens sign operators in. The first entry of `operators` that a token matches says as what. */
export function oidcSchema(folder?: string) {
  const entry = issuerSchema(folder)
    .safeExtend({
      name_claim: z.string().min(1).default('sub').describe('The claim that names the actor in events'),
      operators: z
        .array(grant)
        .min(1)
        .describe('The first entry whose claims all match gives the role. With none the answer is 403'),
      console: consoleClient.optional().describe('The public client with which the console signs people in'),
    })
    .refine(({ issuer, console }) => !console || secureUrlSchema.safeParse(issuer).success, {
      path: ['console'],
      error: 'needs an issuer that is an https URL (http only on loopback)',
    });
  return z.array(entry).default([]);
}
