import { createRemoteJWKSet, jwtVerify } from 'jose';
import { pickPort } from '../../../apps/cli/src/processes/ports.ts';
import { startBrowser } from '../../support/browser.ts';
import { mcpClient } from '../../support/mcp-client.ts';
import { startOAuthServer } from '../../support/oauth-server.ts';
import { startStack } from '../../support/stack.ts';

const PEOPLE = ['first', 'second'];

export function describeGrants(started) {
  describe("each person's upstream credentials", () => {
    let keycloak, upstream, stack, browser, agents;

    beforeAll(async () => {
      keycloak = started();
      const { issuer, tokenUrl, clientSecret: client_secret } = keycloak;
      const metadata = await (await fetch(`${issuer}/.well-known/openid-configuration`)).json();
      const keys = createRemoteJWKSet(new URL(metadata.jwks_uri));
      const userOf = async (token) =>
        (await jwtVerify(token, keys, { issuer, audience: 'upstream' })).payload.preferred_username;
      upstream = await startOAuthServer({ metadata, userOf });
      const port = await pickPort('127.0.0.1');
      const exchange = { token_url: tokenUrl, client_id: 'callward', client_secret, audience: 'upstream' };
      const browser_client = { client_id: 'callward', client_secret };
      const config = {
        connectors: {
          exchange: { url: upstream.url, oauth: { grant: 'token_exchange', ...exchange } },
          granted: {
            url: upstream.url,
            oauth: { grant: 'authorization_code', client_id: 'upstream', client_secret },
          },
        },
        contexts: [{ name: 'all', capabilities: [{ tool_pattern: '*' }] }],
        oauth: {
          url: `http://127.0.0.1:${port}`,
          issuers: [{ issuer, audience: 'callward', browser_client, contexts: [{ context: 'all' }] }],
        },
      };
      stack = await startStack({ config, flags: ['--port', String(port)] });
      const urls = [stack.gatewayUrl, (await stack.serve('gateway')).url].map((url) => `${url}/mcp`);
      agents = await Promise.all(PEOPLE.map(async (name) => mcpClient(urls, await keycloak.tokenOf(name))));
      browser = await startBrowser();
    }, 180_000);

    afterAll(async () => {
      await browser?.close();
      await stack?.stop();
      upstream?.stop();
    });

    async function usersSeen(connector) {
      const call = async (agent) =>
        JSON.parse((await agent.call(`${connector}__whoami`)).result.content[0].text).user;
      const calls = (agent) => Promise.all(Array.from({ length: 20 }, () => call(agent)));
      return (await Promise.all(agents.map(calls))).map((users) => [...new Set(users)]);
    }

    async function openAs(name, agent) {
      const { result } = await agent.call('granted__whoami');
      const page = await (await browser.newContext()).newPage();
      await page.goto(result['_meta']['callward/error'].details.url);
      await keycloak.signIn(page, name);
      return page;
    }

    test('by token exchange, the server sees each person as themselves', async () => {
      expect(await usersSeen('exchange')).toEqual([['first'], ['second']]);
    }, 60_000);

    test('by a grant in the browser too, which nobody gives for another', async () => {
      await (await openAs('second', agents[0])).getByText('made for another person').waitFor();
      for (const [at, name] of PEOPLE.entries()) {
        const page = await openAs(name, agents[at]);
        await page.getByRole('button', { name: 'Continue' }).click();
        await page.getByText('Signed in to granted').waitFor();
      }
      expect(await usersSeen('granted')).toEqual([['first'], ['second']]);
    }, 120_000);
  });
}
