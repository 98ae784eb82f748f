import { Agent, request } from 'undici';
import { z } from 'zod';
import type { OAuthClient } from '#config';
import type { Secrets } from '../secrets.ts';

/** The message completes "The connector ...", and agents read it: no address, no secret, none of the issuer's prose. */
export class TokenError extends Error {
  constructor(why: string) {
    super(`could not get an OAuth token: its issuer ${why}`);
  }
}

const TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 256 * 1024;
const UNSTATED_LIFE_SECONDS = 300;

const grant = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  token_type: z
    .string()
    .regex(/^bearer$/i)
    .optional(),
  expires_in: z.coerce.number().positive().catch(UNSTATED_LIFE_SECONDS),
});

const denial = z.object({
  error: z.enum([
    'invalid_request',
    'invalid_client',
    'invalid_grant',
    'invalid_scope',
    'invalid_target',
    'unauthorized_client',
    'unsupported_grant_type',
    'access_denied',
  ]),
});

/** The client credentials grant (RFC 6749, 4.4). A redirect is not followed: it would take the secret along. */
export async function requestToken(client: OAuthClient, secrets: Secrets): Promise<z.output<typeof grant>> {
  const url = secrets.expand('token_url', client.token_url);
  const id = client.client_id.expand().text;
  const secret = secrets.expand('client_secret', client.client_secret);
  const form = new URLSearchParams({ grant_type: 'client_credentials' });
  if (client.scopes.length > 0) form.set('scope', client.scopes.join(' '));
  if (client.resource) form.set('resource', client.resource);
  const headers: Record<string, string> = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
  };
  if (client.auth_method === 'client_secret_post') {
    form.set('client_id', id);
    form.set('client_secret', secret);
  } else {
    headers['authorization'] = `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}`;
  }

  const { status, reply } = await post(url, headers, form).catch(({ code }: NodeJS.ErrnoException) => {
    throw new TokenError(typeof code === 'string' ? `cannot be reached (${code})` : 'did not answer');
  });
  if (status !== 200) {
    const code = denial.safeParse(reply).data?.error;
    throw new TokenError(`answered HTTP ${status}${code ? ` (${code})` : ''}`);
  }
  const { data } = grant.safeParse(reply);
  if (!data) throw new TokenError('answered without a bearer token');
  return data;
}

async function post(url: string, headers: Record<string, string>, form: URLSearchParams) {
  const dispatcher = new Agent({ maxResponseSize: MAX_REPLY_BYTES });
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await request(url, {
      method: 'POST',
      headers,
      body: form.toString(),
      signal,
      dispatcher,
    });
    return { status: response.statusCode, reply: await response.body.json().catch(() => undefined) };
  } finally {
    await dispatcher.destroy();
  }
}
