import { openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { ok, operatorApi } from '../support/operator.ts';
import { startStack } from '../support/stack.ts';

let stack, api;
beforeAll(async () => {
  stack = await startStack({
    config: { connectors: { sdk: { ...recordingServer().connector, tools: { record: { cost_cents: 1 } } } } },
  });
  api = operatorApi(stack);
});
afterAll(() => stack?.stop());

test('backtests and checks over the API', async () => {
  const policy = { name: 'p', rules: [{ verdict: 'cap_cost', cap_cost_cents: 2 }] };
  const { id } = await ok(api('POST', '/firewall/policies', policy));
  await ok(
    api('POST', '/security-contexts', { name: 'c', policy: 'p', capabilities: [{ tool_pattern: '*' }] }),
  );
  const agent = await openAgent(stack, { context: 'c' });
  for (let n = 0; n < 3; n++) await agent.call('sdk.record', {});
  await storedEvents(stack, { type: 'PolicyViolationBlocked' });
  const backtest = (rules) => ok(api('POST', '/firewall/backtest', { policy: { rules }, policy_id: id }));
  expect(await backtest(policy.rules)).toEqual({ total: 3, unchanged: 3, unknown: 0, changed: [] });
  expect(await backtest([{ verdict: 'cap_cost', cap_cost_cents: 1 }])).toMatchObject({
    unchanged: 2,
    unknown: 0,
  });
  expect(await backtest([])).toMatchObject({ changed: [{ from: 'deny', to: 'audit', count: 1 }] });
  const rules = [
    { tool_name_glob: 'sdk.recrod', verdict: 'deny' },
    { tool_name_glob: 'sdk.record', verdict: 'deny' },
  ];
  expect(await ok(api('POST', '/firewall/check', { policy: { rules } }))).toEqual({
    warnings: [{ rule_index: 0, message: '"sdk.recrod" matches no known tool.' }],
  });
});
