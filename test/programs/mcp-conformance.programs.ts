import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { parse } from 'yaml';
import { openBearer } from '../support/bearer.ts';
import { tempFolder } from '../support/folders.ts';
import { startHttpServer } from '../support/mcp.ts';
import { startStack } from '../support/stack.ts';

// The suite needs Node 22 or later. Where the tests run on an older one, this variable names a newer.
const node =
  process.env.CONFORMANCE_NODE ?? (Number.parseInt(process.versions.node) >= 22 && process.execPath);
const suiteFile = (path) =>
  createRequire(import.meta.url).resolve(`@modelcontextprotocol/conformance/${path}`);

/** The suite cannot send a token. This adds one, and takes the replicas in turn. */
async function startRelay(replicas, token) {
  let turn = 0;
  const relay = createServer((incoming, response) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const url = replicas[turn++ % replicas.length] + incoming.url;
    const outgoing = request(url, { method: incoming.method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, response, () => {});
    });
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing).on('error', () => response.destroy());
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  return { url: `http://127.0.0.1:${relay.address().port}`, stop: () => relay.close().closeAllConnections() };
}

(node ? describe : describe.skip)('the official conformance suite, through two replicas in turn', () => {
  const running = [];
  let relay;

  beforeAll(async () => {
    const connectors = {};
    for (const era of ['legacy', 'modern']) {
      const server = await startHttpServer('full-server', '--http', '--era', era);
      running.push(server);
      connectors[era] = { url: server.url, sampling: true, roots: true };
    }
    const stack = await startStack({
      config: { connectors, contexts: [{ name: 'all', capabilities: [{ tool_pattern: '*' }] }] },
    });
    running.push(stack);
    const second = await stack.serve('gateway');
    relay = await startRelay([stack.gatewayUrl, second.url], (await openBearer(stack, 'all')).token);
    running.push(relay);
  });

  afterAll(async () => {
    for (const each of running.toReversed()) await each.stop();
  });

  test.each([
    ['2025-11-25', 'legacy', 30, []],
    ['2025-11-25', 'modern', 30, []],
    ['2026-07-28', 'modern', 37, ['http-header-validation', 'http-custom-header-server-validation']],
  ])(
    'passes every scored scenario of %s, in front of a %s server',
    async (revision, era, count, unscored) => {
      const scored = parse(readFileSync(suiteFile(`requirements/${revision}.yaml`), 'utf8')).server;
      expect(scored).toHaveLength(count);
      const folder = tempFolder();
      const args = ['server', '--url', `${relay.url}/mcp/${era}`, '--requirements', revision, '-o', folder];
      const failure = await new Promise((resolve) =>
        execFile(node, [suiteFile('dist/index.js'), ...args], resolve),
      );

      const faults = [...scored, ...unscored].flatMap((scenario) => {
        const found = readdirSync(folder).find((name) =>
          new RegExp(`^server-${scenario}-\\d{4}-`).test(name),
        );
        const checks = found ? JSON.parse(readFileSync(join(folder, found, 'checks.json'), 'utf8')) : [];
        if (!checks.some(({ status }) => status === 'SUCCESS'))
          checks.push({ status: 'FAILURE', id: 'no check passed' });
        return checks
          .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
          .map(({ id, errorMessage }) => `${scenario}: ${id}: ${errorMessage}`);
      });
      expect(faults).toEqual([]);
      expect(failure).toBeNull();
    },
    240_000,
  );
});
