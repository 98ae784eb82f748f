import { recordingServer, storedEvents } from '../support/agent.ts';
import { openBearer } from '../support/bearer.ts';
import { mcpClient } from '../support/mcp-client.ts';
import { newWorkspace, ok } from '../support/operator.ts';
import { startStack } from '../support/stack.ts';

const context = { name: 'agent', capabilities: [{ tool_pattern: '*' }] };
let stack, ours, theirs;

beforeAll(async () => {
  stack = await startStack({
    config: { connectors: { t: recordingServer().connector }, contexts: [context] },
  });
  const other = await newWorkspace(stack);
  await ok(other.api('POST', '/security-contexts', context));
  [ours, theirs] = await Promise.all(
    [stack, other].map(async (workspace) => {
      const { token } = await openBearer(workspace, 'agent', { session_id: 'run-1' });
      return mcpClient([`${stack.gatewayUrl}/mcp`], token, { modern: true });
    }),
  );
});
afterAll(() => stack?.stop());

describe('a session of the same id in another workspace', () => {
  test('cancels none of our calls', async () => {
    const running = ours.request('tools/call', { name: 't__slow', arguments: { ms: 3000 } }, { id: 'long' });
    await storedEvents(stack, { tool_name: 't.slow' });
    const cancel = { method: 'notifications/cancelled', params: { requestId: 'long' } };
    expect((await theirs.send(cancel, { 'mcp-method': cancel.method })).status).toBe(202);
    const { result, code } = await running;
    expect([code, result]).toEqual([undefined, expect.objectContaining({ content: expect.any(Array) })]);
  });

  test('uses up none of our streams', async () => {
    const listen = (client) =>
      client.start('subscriptions/listen', { notifications: { toolsListChanged: true } });
    const streams = await Promise.all(Array.from({ length: 64 }, () => listen(theirs)));
    streams.push(await listen(theirs), await listen(ours));
    expect(streams.slice(-2).map(({ status }) => status)).toEqual([429, 200]);
    for (const stream of streams) stream.leave();
  });
});
