import { z } from 'zod';
import type { Template } from '../template.ts';

const credential = z.union([z.string().min(1), z.int()], { error: 'must be text' });

export const oauthSchema = (url: z.ZodType<string>) =>
  z.strictObject({
    token_url: url.describe("The issuer's token endpoint"),
    client_id: credential.describe("The client's id"),
    client_secret: credential.describe("The client's secret, which is reread for each token"),
    scopes: z
      .array(z.string().regex(/^[\x21\x23-\x5b\x5d-\x7e]+$/, 'must be one scope, with no space or quote'))
      .default([])
      .describe('The scopes to ask for'),
    resource: z.string().min(1).optional().describe('The resource to ask for (RFC 8707)'),
    auth_method: z
      .enum(['client_secret_basic', 'client_secret_post'])
      .default('client_secret_basic')
      .describe('How the secret is sent'),
  });

type Written = z.output<ReturnType<typeof oauthSchema>>;
type Templated = 'token_url' | 'client_id' | 'client_secret';

export type OAuthClient = Omit<Written, Templated> & Record<Templated, Template>;

export function oauthClientOf(written: Written, template: (key: Templated) => Template): OAuthClient {
  return {
    ...written,
    token_url: template('token_url'),
    client_id: template('client_id'),
    client_secret: template('client_secret'),
  };
}
