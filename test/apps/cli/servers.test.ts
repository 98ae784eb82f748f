import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';
import { startServers, usingContainers } from '../../support/servers.ts';

let servers;
beforeAll(async () => {
  servers = await startServers();
});
afterAll(() => servers.stop());

async function query(sql, connectionString = servers.databaseUrl, connectionTimeoutMillis = 0) {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis });
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

function connectNats(url = servers.natsUrl) {
  const { host, username, password } = new URL(url);
  return connect({ servers: host, user: username, pass: password });
}

const withWrongPassword = (url) => Object.assign(new URL(url), { password: 'wrong' }).href;

test('both servers refuse a wrong password', async () => {
  await expect(query('select 1', withWrongPassword(servers.databaseUrl))).rejects.toThrow(
    /password authentication/,
  );
  await expect(connectNats(withWrongPassword(servers.natsUrl))).rejects.toThrow(/authorization/i);
});

test('Postgres is durable, speaks UTF-8 and listens on loopback alone', async () => {
  const rows = await query('select name, setting from pg_settings');
  expect(Object.fromEntries(rows.map(({ name, setting }) => [name, setting]))).toMatchObject({
    fsync: 'on',
    synchronous_commit: 'on',
    full_page_writes: 'on',
    server_encoding: 'UTF8',
    ...(!usingContainers && { listen_addresses: '127.0.0.1', unix_socket_directories: '' }),
  });
});

test.each(['stop', 'kill'])('Postgres keeps its rows and address through a %s', async (end) => {
  await query(`create table after_${end} as select 7 as n`);
  await servers.postgres[end]();
  await expect(query('select 1')).rejects.toThrow(/ECONN/);
  await servers.postgres.start();
  expect(await query(`select n from after_${end}`)).toEqual([{ n: 7 }]);
});

test('a paused Postgres answers again once resumed', async () => {
  await servers.postgres.pause();
  await expect(query('select 1', servers.databaseUrl, 200)).rejects.toThrow(/timeout/);
  await servers.postgres.resume();
  expect(await query('select 1 as n')).toEqual([{ n: 1 }]);
});

test.each(['stop', 'kill'])('NATS keeps its streams through a %s', async (end) => {
  const before = await connectNats();
  await (await jetstreamManager(before)).streams.add({ name: end, subjects: [end] });
  await before.request(end, 'kept');
  await before.close();
  await servers.nats[end]();
  await servers.nats.start();
  const after = await connectNats();
  const { state } = await (await jetstreamManager(after)).streams.info(end).finally(() => after.close());
  expect(state.messages).toBe(1);
});
