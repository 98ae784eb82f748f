import { hash, randomInt } from 'node:crypto';
import type { DataSource } from 'typeorm';
import { FILLED_KEY, type StateBuckets, Watch } from '#state';
import { CHUNK, copyEntries, copyOnce } from './copy.ts';

type Held = Map<string, { digest: string; revision: number }>;

/** Makes the whole state bucket agree with Postgres, whatever either has lost, and then marks it as filled. */
export async function refill(store: DataSource, buckets: StateBuckets): Promise<void> {
  const held: Held = new Map();
  const watch = await Watch.open(buckets, (key, value, revision) =>
    held.set(key, { digest: hash('sha256', value), revision }),
  );
  try {
    const position = await buckets.now().catch(() => undefined);
    if (!position || !(await watch.reaches(position))) throw new Error('could not read the state bucket');
    await copyDifferences(store, buckets, held);
    await buckets.state.put(FILLED_KEY, String(position.epoch));
  } finally {
    watch.close();
  }
}

/** Several services refill at once. Each takes the keys in an order of its own, and skips what its watch has shown done. */
async function copyDifferences(store: DataSource, { state }: StateBuckets, held: Held): Promise<void> {
  const rows = await store.query<{ key: string; digest: string }[]>(
    "SELECT key, encode(sha256(value), 'hex') AS digest FROM state_entries",
  );
  const wanted = new Map(rows.map(({ key, digest }) => [key, digest]));
  const differs = (key: string) => held.get(key)?.digest !== wanted.get(key);
  const left = [...new Set([...wanted.keys(), ...held.keys()])].filter(differs);
  while (left.length > 0) {
    const keys = left.splice(randomInt(Math.ceil(left.length / CHUNK)) * CHUNK, CHUNK).filter(differs);
    const revisions = keys.map((key) => held.get(key)?.revision ?? 0);
    await copyEntries(store, state, await copyOnce(store, state, keys, revisions));
  }
}

export async function isFilled({ state }: StateBuckets): Promise<boolean> {
  const mark = await (await state.kv()).get(FILLED_KEY);
  return mark?.string() === String(await state.epoch());
}
