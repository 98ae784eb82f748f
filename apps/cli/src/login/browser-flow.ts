import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as oauth from 'oauth4webapi';
import { Failure, say } from '../failure.ts';
import { asClient, requestOptions, secureUrl } from './issuer.ts';
import type { OAuthClient } from './login-file.ts';

const WAIT_MINUTES = 10;

/** Authorization code with PKCE, sent back to a loopback port (RFC 8252). */
export async function signInWithBrowser(client: OAuthClient, scope: string, opensBrowser: boolean) {
  const url = secureUrl(client.server.authorization_endpoint, "the issuer's authorization endpoint");
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const redirectUri = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
  const query = {
    ...client.parameters,
    ...(scope && { scope }),
    response_type: 'code',
    client_id: client.clientId,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);

  const callback = await new Promise<URL>((resolve, reject) => {
    const late = new Failure(`nobody signed in within ${WAIT_MINUTES} minutes`);
    setTimeout(() => reject(late), WAIT_MINUTES * 60_000).unref();
    server.on('request', (request, response) => {
      const received = URL.parse(request.url ?? '', redirectUri);
      // Any page can send the browser here, and must not be able to end the sign-in.
      if (received?.searchParams.get('state') !== state) return void response.writeHead(404).end();
      response.writeHead(200, { 'content-type': 'text/plain' });
      response.end('You can close this tab, and return to the terminal.', () => resolve(received));
    });
    say(`sign in at ${url.href}`);
    if (opensBrowser) openBrowser(url);
  }).finally(() => server.close().closeAllConnections());

  const code = oauth.validateAuthResponse(...asClient(client), callback, state);
  const options = { ...requestOptions, additionalParameters: client.parameters };
  const response = await oauth.authorizationCodeGrantRequest(
    ...asClient(client),
    oauth.None(),
    code,
    redirectUri,
    verifier,
    options,
  );
  return oauth.processAuthorizationCodeResponse(...asClient(client), response);
}

/** If this fails, the link has been printed. */
function openBrowser({ href }: URL): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(opener, [href], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
