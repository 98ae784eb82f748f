import pg from 'pg';
import { Bus } from '#bus';
import { eventually } from './eventually.ts';

/** One query on a connection of its own. */
export async function sql({ databaseUrl }, text, values) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function connectedBus({ natsUrl }) {
  const bus = new Bus(natsUrl);
  await eventually(() => bus.link);
  return bus;
}

export async function withBus(stores, use) {
  const bus = await connectedBus(stores);
  try {
    return await use(bus);
  } finally {
    await bus.close();
  }
}
