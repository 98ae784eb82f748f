import { randomBytes } from 'node:crypto';
import { GenericContainer, getContainerRuntimeClient, Wait } from 'testcontainers';
import { pickPort } from '../../apps/cli/src/processes/ports.ts';

async function startContainer(image: GenericContainer, port: number, url: (address: string) => string) {
  // A fixed port on the host, because the engine would pick a new one at each start.
  const host = await pickPort('127.0.0.1');
  const container = await image.withExposedPorts({ container: port, host }).start();
  const handle = (await getContainerRuntimeClient()).container.getById(container.getId());
  return {
    url: url(`${container.getHost()}:${host}`),
    stop: () => handle.stop(),
    kill: () => handle.kill(),
    start: () => container.restart(),
    pause: () => handle.pause(),
    resume: () => handle.unpause(),
    remove: () => handle.remove({ force: true, v: true }),
  };
}

export function postgresContainer() {
  const password = randomBytes(16).toString('hex');
  const image = new GenericContainer('postgres:17-alpine')
    .withEnvironment({ POSTGRES_USER: 'callward', POSTGRES_PASSWORD: password })
    // Over TCP, so that the server which only sets the database up does not count.
    .withWaitStrategy(Wait.forSuccessfulCommand('pg_isready --host 127.0.0.1'));
  return startContainer(image, 5432, (address) => `postgres://callward:${password}@${address}/callward`);
}

export function natsContainer() {
  const password = randomBytes(16).toString('hex');
  const config = JSON.stringify({
    jetstream: { store_dir: '/data' },
    authorization: { user: 'callward', password },
  });
  const image = new GenericContainer('nats:2-alpine')
    .withCopyContentToContainer([{ content: config, target: '/etc/nats/nats-server.conf' }])
    .withWaitStrategy(Wait.forListeningPorts());
  return startContainer(image, 4222, (address) => `nats://callward:${password}@${address}`);
}
