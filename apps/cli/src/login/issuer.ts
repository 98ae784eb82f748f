import * as oauth from 'oauth4webapi';
import { Failure, messageOf } from '../failure.ts';
import type { OAuthClient, Tokens } from './login-file.ts';

const TIMEOUT_MS = 10_000;
const UNSTATED_LIFE_SECONDS = 300;
const REFRESH_EARLY_MS = 60_000;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

export function secureUrl(text: string | undefined, what: string): URL {
  const url = URL.parse(text ?? '');
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname))) return url;
  throw new Failure(`${what} must be an https URL (http only on loopback)`);
}

/** The library allows http everywhere or nowhere, so each address is checked here. */
export const requestOptions = {
  signal: () => AbortSignal.timeout(TIMEOUT_MS),
  [oauth.allowInsecureRequests]: true,
  [oauth.customFetch]: (url: string, init: RequestInit) => fetch(secureUrl(url, "an issuer's address"), init),
};

/** The leading arguments of the library's requests, for a public client. */
export const asClient = ({ server, clientId }: OAuthClient) => [server, { client_id: clientId }] as const;

export function tokensOf(reply: oauth.TokenEndpointResponse, lastRefreshToken?: string): Tokens {
  const lifeMs = (reply.expires_in ?? UNSTATED_LIFE_SECONDS) * 1000;
  const expiresAt = Date.now() + lifeMs;
  return {
    accessToken: reply.access_token,
    refreshToken: reply.refresh_token ?? lastRefreshToken,
    refreshAt: expiresAt - Math.min(REFRESH_EARLY_MS, lifeMs / 2),
    expiresAt,
  };
}

/** The library's own message leaves out what the issuer said. */
export function explain(error: unknown): string {
  if (error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError)
    return `the issuer answered ${JSON.stringify([error.error, error.error_description].filter(Boolean).join(': '))}`;
  return messageOf(error instanceof TypeError ? (error.cause ?? error) : error);
}
