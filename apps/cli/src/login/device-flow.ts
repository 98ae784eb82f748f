import { setTimeout as sleep } from 'node:timers/promises';
import * as oauth from 'oauth4webapi';
import { Failure, say } from '../failure.ts';
import { printable } from '../operator/terminal.ts';
import { asClient, requestOptions } from './issuer.ts';
import type { OAuthClient } from './login-file.ts';

/** The device authorization grant (RFC 8628), for a machine with no browser. */
export async function signInWithDeviceCode(client: OAuthClient, scope: string) {
  if (!client.server.device_authorization_endpoint)
    throw new Failure('the issuer offers no device codes: leave out --device');
  const query = { ...client.parameters, ...(scope && { scope }) };
  const asked = await oauth.deviceAuthorizationRequest(
    ...asClient(client),
    oauth.None(),
    query,
    requestOptions,
  );
  const device = await oauth.processDeviceAuthorizationResponse(...asClient(client), asked);
  say(printable(`sign in at ${device.verification_uri} with the code ${device.user_code}`));

  const options = { ...requestOptions, additionalParameters: client.parameters };
  let seconds = device.interval ?? 5;
  for (const until = Date.now() + device.expires_in * 1000; Date.now() < until;) {
    await sleep(seconds * 1000);
    const response = await oauth.deviceCodeGrantRequest(
      ...asClient(client),
      oauth.None(),
      device.device_code,
      options,
    );
    try {
      return await oauth.processDeviceCodeResponse(...asClient(client), response);
    } catch (error) {
      const code = error instanceof oauth.ResponseBodyError && error.error;
      if (code === 'slow_down') seconds += 5;
      else if (code !== 'authorization_pending') throw error;
    }
  }
  throw new Failure('the code expired before anybody signed in');
}
