import type { KV } from '@nats-io/kv';
import { Bucket } from '#bus';

/** A bucket whose entries go by themselves. Nothing refills it, so it may be found missing. */
export class ExpiringBucket extends Bucket {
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
