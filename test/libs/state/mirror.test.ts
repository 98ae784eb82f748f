import { LEASE_MS } from '#bus';
import { awaitReplicas, FILLED_KEY, Mirror, StateBuckets } from '#state';
import { eventually } from '../../support/eventually.ts';
import { startNats } from '../../support/servers.ts';
import { connectedBus } from '../../support/stores.ts';

test('under racing writes to few keys, a mirror keeps its lease and is never behind a finished write', async () => {
  const nats = await startNats();
  const [writing, reading] = await Promise.all([1, 2].map(() => connectedBus({ natsUrl: nats.url })));
  const buckets = new StateBuckets(writing);
  await buckets.ensure();
  await buckets.state.put(FILLED_KEY, String(await buckets.state.epoch()));
  let copies = 0;
  const mirror = new Mirror(new StateBuckets(reading), () => {
    const values = new Map();
    copies++;
    return { values, apply: ({ id, value }) => values.set(id, value) };
  });
  try {
    await eventually(() => expect(mirror.view).toBeDefined());
    let written = 0;
    const write = async (key) => {
      const value = ++written;
      await buckets.state.put(`counter.${key}`, String(value));
      await awaitReplicas(buckets);
      expect(mirror.view.values.get(key)).toBeGreaterThanOrEqual(value);
    };
    for (let round = 0; round < 10; round++) {
      await Promise.all(Array.from({ length: 200 }, (_, n) => write(`k${n % 5}`)));
    }
    expect(copies).toBe(1);
  } finally {
    await mirror.close();
    await Promise.all([writing.close(), reading.close()]);
    await nats.remove();
  }
});

test('a lease that lapsed while the event loop was busy serves nothing, and its renewal can be awaited', async () => {
  const nats = await startNats();
  const bus = await connectedBus({ natsUrl: nats.url });
  const buckets = new StateBuckets(bus);
  await buckets.ensure();
  await buckets.state.put(FILLED_KEY, String(await buckets.state.epoch()));
  const mirror = new Mirror(buckets, () => {
    const values = new Map();
    return { values, apply: ({ id, value }) => values.set(id, value) };
  });
  try {
    await eventually(() => expect(mirror.view && !mirror.overdueRenewal()).toBe(true));
    await buckets.state.put('counter.k', '1');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LEASE_MS + 100);
    expect(mirror.view).toBeUndefined();
    await mirror.overdueRenewal();
    expect(mirror.view.values.get('k')).toBe(1);

    await nats.remove();
    await eventually(() => expect(mirror.view).toBeUndefined());
    expect(mirror.overdueRenewal()).toBeUndefined();
  } finally {
    await mirror.close();
    await bus.close();
    await nats.remove();
  }
});
