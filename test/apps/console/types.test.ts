import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import openapiTS, { astToString } from 'openapi-typescript';
import { http } from '../../support/agent.ts';
import { startServers } from '../../support/servers.ts';

const FILE = 'apps/console/src/api/openapi.d.ts';
const HEADER = '// Generated from /api/openapi.json by `npm run console:types`.\n';

let servers;
afterAll(() => servers?.stop());

test("the console's types are those of the OpenAPI document (else: npm run console:types)", async () => {
  servers = await startServers();
  const { url } = await servers.serve('control');
  const { body } = await http('GET', `${url}/api/openapi.json`);
  const generated = HEADER + astToString(await openapiTS(body, { defaultNonNullable: false }));
  const types = execFileSync('node_modules/.bin/oxfmt', ['--stdin-filepath', FILE], {
    input: generated,
  }).toString();
  if (process.env.WRITE_TYPES) writeFileSync(FILE, types);
  expect(readFileSync(FILE, 'utf8')).toBe(types);
});
