import * as oauth from 'oauth4webapi';
import { Failure } from '../failure.ts';
import { writePrivate } from '../stack/data-dir.ts';
import { asClient, explain, requestOptions, tokensOf } from './issuer.ts';
import { withLoginLock } from './lock.ts';
import { type Login, loginFile, readLogin } from './login-file.ts';

/** The stored sign-in, refreshed if that is due. A refresh token may work only once, so one process at a time uses it. */
export async function currentLogin(dataDir: string): Promise<Login> {
  const fresh = () => {
    const login = readLogin(dataDir);
    if (!login) throw new Failure('the user has signed out, and must run `callward login` again');
    return { login, isDue: Date.now() >= login.refreshAt };
  };
  const first = fresh();
  if (!first.isDue) return first.login;
  return withLoginLock(dataDir, async () => {
    const { login, isDue } = fresh();
    if (!isDue) return login;
    const next = await refresh(login);
    writePrivate(loginFile(dataDir), JSON.stringify(next));
    return next;
  });
}

async function refresh(login: Login): Promise<Login> {
  const { refreshToken, parameters: additionalParameters, expiresAt, gatewayUrl } = login;
  let why = `the sign-in has ended, and the user must run \`callward login ${gatewayUrl}\` again`;
  try {
    if (refreshToken) {
      const options = { ...requestOptions, additionalParameters };
      const response = await oauth.refreshTokenGrantRequest(
        ...asClient(login),
        oauth.None(),
        refreshToken,
        options,
      );
      const reply = await oauth.processRefreshTokenResponse(...asClient(login), response);
      return { ...login, ...tokensOf(reply, refreshToken) };
    }
  } catch (error) {
    const hasEnded = error instanceof oauth.ResponseBodyError && error.error === 'invalid_grant';
    if (!hasEnded) why = `the sign-in cannot be renewed now: ${explain(error)}`;
  }
  // The access token serves to its end, and calls do not each wait for an issuer that is down.
  if (Date.now() < expiresAt) return { ...login, refreshAt: expiresAt };
  throw new Failure(why);
}
