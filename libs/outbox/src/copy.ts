import type { DataSource } from 'typeorm';
import type { Bucket } from '#bus';

const CHUNK = 200;

/**
 * Makes the bucket agree with Postgres on these keys, with no lock. Each value is read after the revision
 * that its write expects, so a slow or frozen copier can never put an older value over a newer one.
 */
export async function copyEntries(store: DataSource, bucket: Bucket, keys: readonly string[]): Promise<void> {
  for (let at = 0; at < keys.length; at += CHUNK) {
    let left = keys.slice(at, at + CHUNK);
    while (left.length > 0) left = await copyOnce(store, bucket, left);
  }
}

/** Answers the keys that somebody else wrote in the meantime. */
async function copyOnce(store: DataSource, bucket: Bucket, keys: string[]): Promise<string[]> {
  const kv = await bucket.kv();
  const held = await Promise.all(keys.map((key) => kv.get(key)));
  const rows = await store.query<{ key: string; value: Buffer }[]>(
    'SELECT key, value FROM state_entries WHERE key = ANY($1)',
    [keys],
  );
  const values = new Map(rows.map(({ key, value }) => [key, value]));
  const copied = await Promise.all(
    keys.map(async (key, at) => {
      const value = values.get(key) ?? Buffer.alloc(0);
      const { value: old = Buffer.alloc(0), revision = 0 } = held[at] ?? {};
      return value.equals(old) || bucket.compareAndSet(key, value, revision);
    }),
  );
  return keys.filter((_, at) => !copied[at]);
}
