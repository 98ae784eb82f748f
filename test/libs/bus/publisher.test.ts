import { jest } from '@jest/globals';
import { Publisher } from '#bus';
import { connectedBus } from '../../support/stores.ts';
import { startNats } from '../../support/servers.ts';

test('an acknowledgement that waited unread while the event loop was busy still counts', async () => {
  const nats = await startNats();
  const bus = await connectedBus({ natsUrl: nats.url });
  const publisher = new Publisher(bus);
  try {
    const asked = new Promise((resolve) =>
      bus.link.nats.subscribe('slow', { callback: (_, message) => resolve(message) }),
    );
    const published = publisher.publish('slow', 'text');
    const message = await asked;
    // The clock jumps as it does over a long pause, and the sweep for timeouts runs before the answer is read.
    jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
    await new Promise((resolve) => setTimeout(resolve, 300));
    message.respond('{"seq":1}');
    expect(await published).toBe('stored');
  } finally {
    jest.restoreAllMocks();
    publisher.close();
    await bus.close();
    await nats.remove();
  }
});
