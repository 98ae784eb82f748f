import type { DataSource } from 'typeorm';
import type { Bucket } from '#bus';

export const CHUNK = 200;

/**
 * Makes the bucket agree with Postgres on these keys, with no lock. Each value is read after the revision
 * that its write expects, so a slow or frozen copier can never put an older value over a newer one.
 */
export async function copyEntries(store: DataSource, bucket: Bucket, keys: readonly string[]): Promise<void> {
  for (let at = 0; at < keys.length; at += CHUNK) {
    let left = keys.slice(at, at + CHUNK);
    while (left.length > 0) {
      const kv = await bucket.kv();
      const revisions = await Promise.all(left.map(async (key) => (await kv.get(key))?.revision ?? 0));
      left = await copyOnce(store, bucket, left, revisions);
    }
  }
}

/** Answers the keys that somebody else has written since they were at these `revisions`. */
export async function copyOnce(
  store: DataSource,
  bucket: Bucket,
  keys: string[],
  revisions: number[],
): Promise<string[]> {
  const rows = await store.query<{ key: string; value: Buffer }[]>(
    'SELECT key, value FROM state_entries WHERE key = ANY($1)',
    [keys],
  );
  const values = new Map(rows.map(({ key, value }) => [key, value]));
  // An equal value is written too: the new revision is what stops a copier that read an older one.
  const copied = await Promise.all(
    keys.map((key, at) => bucket.compareAndSet(key, values.get(key) ?? '', revisions[at] ?? 0)),
  );
  return keys.filter((_, at) => !copied[at]);
}
