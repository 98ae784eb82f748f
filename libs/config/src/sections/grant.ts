import { z } from 'zod';
import { nameSchema } from '#policy';

/** What a credential of the operator API may do, be it an API key or an OIDC token. */
export const grantSchema = z
  .strictObject({
    role: z
      .enum(['launcher', 'approver', 'member', 'developer', 'admin'])
      .describe('What the credential may do'),
    scopes: z
      .array(z.enum(['seal.session.create']))
      .max(100)
      .default([])
      .describe('`seal.session.create` opens the session routes'),
    contexts: z.array(nameSchema).max(1000).default([]).describe('Where a launcher may open sessions'),
  })
  .superRefine(({ role, scopes, contexts }, context) => {
    const refuse = (key: string, message: string) =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (role === 'approver' && scopes.length > 0) refuse('scopes', 'an approver takes no scopes');
    if (role !== 'launcher') {
      if (contexts.length > 0) refuse('contexts', 'only a launcher is bound to contexts');
    } else if (contexts.length === 0) refuse('contexts', 'a launcher needs at least one context');
    else if (scopes.length > 0) refuse('scopes', 'a launcher takes no scopes');
  });

export type Grant = z.output<typeof grantSchema>;
