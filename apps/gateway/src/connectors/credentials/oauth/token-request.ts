import * as oauth from 'oauth4webapi';
import { Agent, fetch } from 'undici';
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

// More lenient than `oauth4webapi`, which refuses the issuers that leave out `token_type`.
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
  const clientId = client.client_id.expand().text;
  const secret = secrets.expand('client_secret', client.client_secret);
  const params = new URLSearchParams();
  if (client.scopes.length > 0) params.set('scope', client.scopes.join(' '));
  if (client.resource) params.set('resource', client.resource);

  const dispatcher = new Agent({ maxResponseSize: MAX_REPLY_BYTES });
  try {
    const response = await oauth.clientCredentialsGrantRequest(
      { issuer: url, token_endpoint: url },
      { client_id: clientId },
      client.auth_method === 'client_secret_post'
        ? oauth.ClientSecretPost(secret)
        : clientSecretBasic(secret),
      params,
      {
        signal: AbortSignal.timeout(TIMEOUT_MS),
        [oauth.allowInsecureRequests]: true,
        [oauth.customFetch]: (target, options) => fetch(target, { ...options, dispatcher }),
      },
    );
    return readGrant(response.status, await response.json().catch(() => undefined));
  } catch (error) {
    if (error instanceof TokenError) throw error;
    const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    throw new TokenError(typeof code === 'string' ? `cannot be reached (${code})` : 'did not answer');
  } finally {
    await dispatcher.destroy();
  }
}

// `oauth.ClientSecretBasic` also percent-encodes `-`, `_` and `.`, which many issuers do not decode.
function clientSecretBasic(secret: string): oauth.ClientAuth {
  return (_issuer, { client_id: id }, _body, headers) =>
    headers.set('authorization', `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}`);
}

function readGrant(status: number, reply: unknown): z.output<typeof grant> {
  if (status !== 200) {
    const code = denial.safeParse(reply).data?.error;
    throw new TokenError(`answered HTTP ${status}${code ? ` (${code})` : ''}`);
  }
  const { data } = grant.safeParse(reply);
  if (!data) throw new TokenError('answered without a bearer token');
  return data;
}
