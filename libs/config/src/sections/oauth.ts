import { z } from 'zod';
import { secureUrlSchema } from '#auth';
import type { Template } from '../template.ts';

export const credential = z.union([z.string().min(1), z.int()], { error: 'must be text' });

const CLIENT = ['token_url', 'client_id', 'client_secret'] as const;

/** The keys that each grant needs, and those that it has no use for. */
const GRANTS = {
  client_credentials: { needs: CLIENT, refuses: ['issuer', 'audience'] },
  token_exchange: { needs: CLIENT, refuses: ['issuer'] },
  on_behalf_of: { needs: CLIENT, refuses: ['issuer', 'audience', 'resource'] },
  authorization_code: { needs: [], refuses: ['token_url', 'audience'] },
} as const;

export const oauthSchema = (url: z.ZodType<string>) =>
  z
    .strictObject({
      grant: z
        .enum(['client_credentials', 'token_exchange', 'on_behalf_of', 'authorization_code'])
        .default('client_credentials')
        .describe('With `client_credentials` everybody shares one token. The others get one for each person'),
      token_url: url
        .optional()
        .describe("The issuer's token endpoint. With `authorization_code` it is discovered"),
      issuer: secureUrlSchema
        .optional()
        .describe(
          'For `authorization_code`: the authorization server, in place of the one that the server names',
        ),
      client_id: credential
        .optional()
        .describe("The client's id. Without one, `authorization_code` registers a client"),
      client_secret: credential.optional().describe("The client's secret, which is reread for each token"),
      scopes: z
        .array(z.string().regex(/^[\x21\x23-\x5b\x5d-\x7e]+$/, 'must be one scope, with no space or quote'))
        .default([])
        .describe('The scopes to ask for'),
      resource: z.string().min(1).optional().describe('The resource to ask for (RFC 8707)'),
      audience: z.string().min(1).optional().describe('For `token_exchange`: the audience to ask for'),
      auth_method: z
        .enum(['client_secret_basic', 'client_secret_post'])
        .default('client_secret_basic')
        .describe('How the secret is sent'),
    })
    .superRefine((oauth, context) => {
      const refuse = (key: string, message: string) =>
        context.addIssue({ code: 'custom', path: [key], message });
      const { needs, refuses } = GRANTS[oauth.grant];
      for (const key of needs) if (oauth[key] === undefined) refuse(key, 'is required');
      for (const key of refuses)
        if (oauth[key] !== undefined) refuse(key, `does not go with the grant "${oauth.grant}"`);
      if (oauth.grant === 'on_behalf_of' && oauth.scopes.length === 0)
        refuse('scopes', 'must name a scope of the server, such as api://APP/.default');
      if (needs.length === 0 && oauth.client_secret !== undefined && oauth.client_id === undefined)
        refuse('client_secret', 'needs "client_id"');
    });

type Written = z.output<ReturnType<typeof oauthSchema>>;
type Templated = (typeof CLIENT)[number];
type Settings = Omit<Written, Templated | 'grant'>;

/** Gets its tokens with no browser. */
export type TokenClient = Settings &
  Record<Templated, Template> & { grant: Exclude<Written['grant'], 'authorization_code'> };

export type CodeClient = Settings & Partial<Record<Templated, Template>> & { grant: 'authorization_code' };

export type OAuthClient = TokenClient | CodeClient;

export function oauthClientOf(written: Written, template: (key: Templated) => Template): OAuthClient {
  const templates = CLIENT.filter((key) => written[key] !== undefined).map((key) => [key, template(key)]);
  return { ...written, ...Object.fromEntries(templates) } as OAuthClient;
}
