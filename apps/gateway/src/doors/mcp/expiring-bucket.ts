import type { KV } from '@nats-io/kv';
import { Bucket, type Bus } from '#bus';

/** A bucket whose entries go by themselves. Nothing refills it, so it is made whenever it is found missing. */
export class ExpiringBucket extends Bucket {
  constructor(bus: Bus, name: string, ttl: number) {
    super(bus, name, { ttl, max_bytes: 256 * 1024 * 1024 });
  }

  /** `work` may run twice. */
  async using<T>(work: (kv: KV) => Promise<T>): Promise<T> {
    try {
      return await work(await this.kv());
    } catch {
      await this.ensure();
      return work(await this.kv());
    }
  }
}
