import { StateBuckets } from '#state';
import { openStore } from '#store';
import { copyEntries } from '../../../libs/store/src/outbox/copy.ts';
import { eventually } from '../../support/eventually.ts';
import { startServers } from '../../support/servers.ts';
import { connectedBus } from '../../support/stores.ts';

let servers, store, bus;

beforeAll(async () => {
  servers = await startServers();
  [store, bus] = await Promise.all([openStore(servers.databaseUrl), connectedBus(servers)]);
});
afterAll(() => Promise.all([store.destroy(), bus.close()]).then(servers.stop));

test('a copier that stalls after reading a session cannot bring it back once it is revoked', async () => {
  const buckets = new StateBuckets(bus);
  await buckets.ensure();
  await store.query("INSERT INTO state_entries VALUES ('session.a', 'live')");
  let resume;
  const stalling = {
    async query(...args) {
      const rows = await store.query(...args);
      if (!resume) await new Promise((resolve) => (resume = resolve));
      return rows;
    },
  };
  const stalled = copyEntries(stalling, buckets.state, ['session.a']);
  await eventually(() => expect(resume).toBeDefined());

  await store.query("UPDATE state_entries SET value = ''");
  await copyEntries(store, buckets.state, ['session.a']);
  resume();
  await stalled;
  expect((await (await buckets.state.kv()).get('session.a')).string()).toBe('');
});
