import { get } from 'node:http';
import { createParser } from 'eventsource-parser';
import { storedEvents } from '../../support/agent.ts';
import { newWorkspace, ok } from '../../support/operator.ts';
import { startStack } from '../../support/stack.ts';
import { sql } from '../../support/stores.ts';

// 40 MB, which is several times what the sockets between the two ends hold.
const EVENTS = 20_000;
let stack, workspace;

beforeAll(async () => {
  stack = await startStack();
  workspace = await newWorkspace(stack);
});
afterAll(() => stack?.stop());

/** Opens the feed after `after`, and takes nothing from it until `read` is called. */
async function stalledReader(token, after) {
  const headers = { authorization: `Bearer ${token}`, 'last-event-id': after };
  const url = `${stack.controlUrl}/api/workspace/firewall/events/stream?tool_name=filler`;
  const response = await new Promise((resolve) => get(url, { headers, agent: false }, resolve));
  const ids = [];
  const parser = createParser({ onEvent: ({ id }) => ids.push(Number(id)) });
  const read = async () => {
    for await (const text of response.setEncoding('utf8')) {
      parser.feed(text);
      if (ids.length === EVENTS) break;
    }
    return ids;
  };
  return { read };
}

test('a reader that stalls holds up no other, has nothing piled up for it, and misses nothing', async () => {
  const key = await ok(workspace.api('POST', '/keys', { name: 'leaving', role: 'developer' }));
  await storedEvents(workspace, { type: 'ConfigChanged' }, 3);
  const backlog = await sql(
    stack,
    `WITH head AS (UPDATE event_heads SET seq = seq + $2 WHERE workspace = $1 RETURNING seq - $2 AS seq)
     INSERT INTO events (seq, time, id, workspace, type, tool_name, body)
     SELECT head.seq + n, now(), gen_random_uuid(), $1, 'ToolCallAuthorized', 'filler', to_json(repeat('x', 2000))
     FROM head, generate_series(1, $2) AS n RETURNING seq::int`,
    [workspace.name, EVENTS],
  );
  const all = backlog.map(({ seq }) => seq);
  const [slow, leaving] = [await stalledReader(workspace.adminToken, 1), await stalledReader(key.token, 1)];
  expect(await (await stalledReader(workspace.adminToken, 1)).read()).toEqual(all);

  // Whatever was read ahead for it still arrives once its key is gone, so this measures how much that is.
  await ok(workspace.api('DELETE', `/keys/${key.id}`));
  expect((await leaving.read()).length).toBeLessThan(EVENTS / 2);
  expect(await slow.read()).toEqual(all);
});
