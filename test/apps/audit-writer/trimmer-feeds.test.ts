import { Offsets, CALLS_FEED, ensureEventStream, EVENT_STREAM, EventReader, MATCHES_FEED } from '#bus';
import { matchSubject, PARTITION_SUBJECTS } from '#events';
import { Trimmer } from '../../../apps/audit-writer/src/trimmer.ts';
import { startNats } from '../../support/servers.ts';
import { connectedBus } from '../../support/stores.ts';

let nats, bus;

beforeAll(async () => {
  nats = await startNats();
  bus = await connectedBus({ natsUrl: nats.url });
});
afterAll(() => bus.close().then(nats.remove));

test('what the matcher or follow-up has not dealt with stays, also before they have ever run', async () => {
  await ensureEventStream(bus.link);
  const plain = 'callward.events.Test';
  for (const subject of [plain, PARTITION_SUBJECTS[3], plain, matchSubject('default'), plain, plain]) {
    await bus.link.js.publish(subject, 'x');
  }
  const { positions } = await (await EventReader.open(bus.link)).next();
  const trimmer = new Trimmer(bus);
  trimmer.stored(positions.at(-1));
  const firstAfterTrim = async () => {
    await trimmer.trim(Date.now() + 600_000);
    return (await bus.link.jsm.streams.info(EVENT_STREAM)).state.first_seq;
  };
  const read = (feed, partition, seq) =>
    new Offsets(bus).write(feed, partition, { position: positions[seq - 1], revision: 0 });

  expect(await firstAfterTrim()).toBe(2);
  await read(CALLS_FEED, 3, 2);
  expect(await firstAfterTrim()).toBe(4);
  await read(MATCHES_FEED, 0, 4);
  expect(await firstAfterTrim()).toBe(6);
});
