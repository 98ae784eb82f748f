import { readdirSync } from 'node:fs';
import { FIXED_STREAMS } from '#bus';
import { http, openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { runCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { seededDataDir, writeConfig } from '../support/folders.ts';
import { startOwnNats, systemNatsServer } from '../support/own-nats.ts';
import { canMount, smallDisk } from '../support/small-disk.ts';
import { startStack } from '../support/stack.ts';
import { withBus } from '../support/stores.ts';

const up = (dataDir, env) =>
  runCli(['up', '--config', writeConfig({}), '--data-dir', dataDir, '--port', '0', '--control-port', '0'], {
    env,
  });

test('up exits with the figure if its NATS has no room for some of the streams', async () => {
  const config = 'jetstream { store_dir: ".", max_file_store: 4500MB }';
  const nats = await startOwnNats(await systemNatsServer(), config);
  const ended = await up(await seededDataDir(), { CALLWARD_NATS_URL: nats.url }).finally(() => nats.stop());
  expect(ended).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/5 GiB.*max_file_store/),
  });
});

(canMount ? describe : describe.skip)('on a small disk', () => {
  const server = recordingServer();
  let disk, stack;
  afterEach(async () => {
    await stack?.stop();
    disk.remove();
  });

  test('up exits with the figure if the disk is too small, and leaves nothing', async () => {
    disk = smallDisk(150);
    expect(await up(disk.folder)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has 150 MB of free disk, and needs 200 MB'),
    });
    expect(readdirSync(disk.folder)).toEqual([]);
  });

  test('up runs in 500 MB, and recovers from a full disk with every call recorded once', async () => {
    disk = smallDisk(500);
    const config = {
      connectors: { t: server.connector },
      contexts: [{ name: 'agent', capabilities: [{ tool_pattern: 't.*' }] }],
    };
    stack = await startStack({ dataDir: await seededDataDir(disk.folder), config });
    const streams = await withBus(stack, ({ link }) => link.jsm.streams.names().next());
    expect(streams).toEqual(expect.arrayContaining(FIXED_STREAMS.map(({ name }) => name)));

    const agent = await openAgent(stack, { context: 'agent' });
    const readyz = async (url) => (await http('GET', `${url}/readyz`)).status;
    let sent = 0;
    const call = async () => (await agent.call('t.record', { n: sent++ })).code ?? 200;
    const callMany = () => Promise.all(Array.from({ length: 20 }, call));
    expect(await callMany()).toEqual(Array(20).fill(200));

    disk.fill();
    await eventually(async () => expect(await callMany()).toContain(5000));
    await eventually(async () => expect(await readyz(stack.gatewayUrl)).toBe(503));
    // As when it cannot write its log. `up` must outlast a restart that it cannot note in the folder.
    for (const name of ['postgres', 'services']) process.kill(stack.pids()[name], 'SIGQUIT');
    await stack.up.printed(/postgres .* as soon as possible: .* has 0 MB of free disk/);
    disk.free();

    await eventually(async () => expect(await call()).toBe(200));
    await eventually(async () => expect(await readyz(stack.controlUrl)).toBe(200));
    await eventually(() => openAgent(stack, { context: 'agent' }));
    const ran = server.ran().length;
    await eventually(async () => {
      const events = await storedEvents(stack, { tool_name: 't.record' });
      // A call whose decision was not acknowledged is refused, and ends as `not_dispatched`.
      const refused = events
        .filter(({ status }) => status === 'not_dispatched')
        .map(({ call_id }) => call_id);
      const idsOf = (wanted) =>
        events
          .filter(({ type, call_id }) => type === wanted && !refused.includes(call_id))
          .map(({ call_id }) => call_id);
      const authorized = idsOf('ToolCallAuthorized');
      expect([authorized.length, new Set(authorized).size]).toEqual([ran, ran]);
      expect(idsOf('ToolCallCompleted').sort()).toEqual(authorized.sort());
    });
    expect(await runCli(['audit', 'verify', '--data-dir', disk.folder])).toMatchObject({ code: 0 });
  }, 120_000);
});
