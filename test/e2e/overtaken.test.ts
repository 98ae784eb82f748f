import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { eventually } from '../support/eventually.ts';
import { tempFolder } from '../support/folders.ts';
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
