import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

/** An identity provider on loopback, with discovery. `sign(claims)` makes a token that lives five minutes. */
export async function startIssuer() {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  const jwks = { keys: [{ ...(await exportJWK(publicKey)), kid: 'one' }] };
  const documents = new Map();
  const server = createServer(({ url }, response) => {
    response
      .writeHead(documents.has(url) ? 200 : 404, { 'access-control-allow-origin': '*' })
      .end(JSON.stringify(documents.get(url)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  documents.set('/.well-known/openid-configuration', { issuer: url, jwks_uri: `${url}/keys` });
  documents.set('/keys', jwks);
  return {
    url,
    jwks,
    /** What it serves, by path. */
    documents,
    sign: (claims, key = privateKey) =>
      new SignJWT({ iss: url, exp: Math.floor(Date.now() / 1000) + 300, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid: 'one' })
        .sign(key),
    stop: () => server.close().closeAllConnections(),
  };
}
