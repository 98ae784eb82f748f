import { LRUCache } from 'lru-cache';

const WINDOW_MS = 60_000;

/** Counts what each of many callers does in a minute, in this process alone and in bounded memory. */
export class PerMinuteLimiter {
  readonly #used = new LRUCache<string, { count: number }>({ max: 10_000, ttl: WINDOW_MS });

  /** The seconds until `caller` may go on; 0 while it has used less than `perMinute`. */
  wait(caller: string, perMinute: number): number {
    if ((this.#used.get(caller)?.count ?? 0) < perMinute) return 0;
    return Math.max(1, Math.ceil(this.#used.getRemainingTTL(caller) / 1000));
  }

  /** Returns the same as `wait`, and counts one use if there is no wait. */
  take(caller: string, perMinute: number): number {
    const wait = this.wait(caller, perMinute);
    if (wait > 0) return wait;
    const used = this.#used.get(caller);
    if (used) used.count++;
    else this.#used.set(caller, { count: 1 });
    return 0;
  }
}
