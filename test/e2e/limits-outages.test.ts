import { http } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { eventually } from '../support/eventually.ts';
import { writeConfig } from '../support/folders.ts';
import { startServers } from '../support/servers.ts';
import { sql, withBus } from '../support/stores.ts';

const configFile = writeConfig({
  local_tools: { priced: { cost_cents: 0.1 } },
  contexts: [
    {
      name: 'agent',
      capabilities: [
        { tool_pattern: 'rated', rate_limit: { calls: 2, per_seconds: 3600 } },
        { tool_pattern: '*' },
      ],
    },
  ],
  policies: [
    {
      name: 'capped',
      is_default: true,
      rules: [{ tool_name_glob: 'priced', verdict: 'cap_cost', cap_cost_cents: 1 }],
    },
  ],
});
let servers, gateway, control, token;

const serve = (name) => servers.serve(name, { configFile });
const untilServing = () => eventually(async () => expect(await ask('free')).toBe('allowed'));

async function ask(tool_name, cost_cents) {
  const { body } = await http('POST', `${gateway.url}/v1/evaluate`, {
    token,
    body: { tool_name, args: {}, cost_cents },
  });
  return body.allowed ? 'allowed' : (body.code ?? body.error.code);
}

beforeAll(async () => {
  servers = await startServers();
  [gateway, control] = await Promise.all(['gateway', 'control', 'sessions', 'audit-writer'].map(serve));
});
beforeEach(async () => {
  ({ token } = await eventually(() => openBearer({ ...servers, gatewayUrl: gateway.url }, 'agent')));
});
afterAll(() => servers?.stop());

test('slots and spend outlast a killed NATS', async () => {
  expect([await ask('rated'), await ask('priced', 0.8)]).toEqual(['allowed', 'allowed']);
  await servers.nats.kill();
  await servers.nats.start();
  await untilServing();
  expect([await ask('rated'), await ask('rated')]).toEqual(['allowed', 2005]);
  expect([await ask('priced'), await ask('priced')]).toEqual(['allowed', 2102]);
});

test('after NATS is rebuilt, priced calls are refused until the spend is summed from stored events', async () => {
  expect([await ask('free', 0.7), await ask('priced'), await ask('priced', 5)]).toEqual([
    'allowed',
    'allowed',
    2102,
  ]);
  await eventually(async () => {
    expect(await sql(servers, `SELECT FROM events WHERE body LIKE '%"code":2102%'`)).toHaveLength(2);
  });
  await control.stop();
  await withBus(servers, async ({ link: { jsm } }) => {
    for await (const name of jsm.streams.names()) await jsm.streams.delete(name);
  });
  await servers.nats.stop();
  await servers.nats.start();
  await untilServing();
  expect([await ask('priced'), await ask('rated')]).toEqual([5000, 'allowed']);

  await serve('control');
  await eventually(async () => expect(await ask('priced')).toBe('allowed'));
  expect([await ask('priced'), await ask('priced')]).toEqual(['allowed', 2102]);
});
