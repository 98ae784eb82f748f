import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { tempFolder } from '../support/folders.ts';
import { startHttpServer } from '../support/mcp.ts';
import { ok, operatorApi } from '../support/operator.ts';
import { startStack } from '../support/stack.ts';

test('a call that was waiting while the rules changed is held to the new ones', async () => {
  const { connector, ran } = recordingServer();
  const gate = join(tempFolder(), 'open');
  const waitForGate = 'while [ ! -e "$0" ]; do sleep 0.05; done; exec "$@"';
  const config = (deny_list) => ({
    connectors: {
      t: { command: 'sh', args: ['-c', waitForGate, gate, connector.command, ...connector.args] },
    },
    contexts: [{ name: 'agent', deny_list, capabilities: [{ tool_pattern: '*' }] }],
  });
  const stack = await startStack({ config: config([]) });
  try {
    const agent = await openAgent(stack, { context: 'agent' });
    const waiting = [agent.call('t.record'), agent.call('t.echo')];
    await agent.call('none.first');
    stack.reload(config(['t.record', 'none.*']));
    await eventually(async () => expect((await agent.call('none.probe')).code).toBe(2001));
    writeFileSync(gate, '');

    expect(await Promise.all(waiting)).toMatchObject([{ code: 2001 }, { status: 200 }]);
    expect(ran()).toEqual([]);
    const events = await storedEvents(stack, { tool_name: 't.record' }, 2);
    expect(events.at(-1)).toMatchObject({ status: 'not_dispatched', code: 2001 });
  } finally {
    await stack.stop();
  }
});

test("a call that is halted while it waits for its connector's token is not sent, and uses up nothing", async () => {
  let mayIssue = Promise.resolve();
  const issuer = createServer((_, response) => {
    void mayIssue.then(() => response.end('{"access_token":"issued-token"}'));
  });
  await once(issuer.listen(0, '127.0.0.1'), 'listening');
  const server = await startHttpServer('mock-server', '--http', 'json');
  const token_url = `http://127.0.0.1:${issuer.address().port}/token`;
  const oauth = { token_url, client_id: 'callward', client_secret: 'client-secret' };
  const rate_limit = { calls: 2, per_seconds: 3600 };
  const stack = await startStack({
    config: {
      connectors: { m: { url: server.url, oauth } },
      contexts: [{ name: 'agent', rate_limit, capabilities: [{ tool_pattern: '*' }] }],
    },
  });
  const halt = (halted) => ok(operatorApi(stack)('PUT', '/halt', { halted, connector: 'm' }));
  try {
    const agent = await openAgent(stack, { context: 'agent' });
    await eventually(async () =>
      expect((await operatorApi(stack)('GET', '/connectors')).text).toContain('"up"'),
    );
    let issue;
    mayIssue = new Promise((resolve) => (issue = resolve));
    expect((await agent.call('m.status', { status: 401 })).code).toBe(5001);
    const waiting = agent.call('m.inspect');
    await storedEvents(stack, { tool_name: 'm.inspect', type: 'ToolCallAuthorized' });
    await halt(true);
    issue();

    expect((await waiting).code).toBe(2105);
    expect(await storedEvents(stack, { tool_name: 'm.inspect', type: 'ToolCallCompleted' })).toMatchObject([
      { status: 'not_dispatched', code: 2105 },
    ]);
    await halt(false);
    const { seen } = (await agent.call('m.inspect')).result;
    expect(seen.filter(({ name }) => name === 'inspect')).toHaveLength(1);
  } finally {
    await stack.stop();
    await server.stop();
    issuer.close().closeAllConnections();
  }
});
