import type { ServerResponse } from 'node:http';
import type { Refusal } from '#refusal';
import { NO_CAPACITY_FOR_REPLY, shed } from './refusals.ts';
import type { ConcurrencyLimiter, Share } from './concurrency-limiter.ts';

/** What one read from a socket can hold. A reply of this size leaves at once, whatever its reader does. */
export const SMALL_BYTES = 64 * 1024;
const UNREAD_REPLY_MS = 60_000;

/**
 * One request's part of the room. It counts against who sent it, which is an address until a session is proved, and
 * against what it waits for.
 */
export class Reservation {
  #caller: Share | undefined;
  #target: Share | undefined;
  /** The response, and the handler while it runs: a call goes on when its client hangs up. */
  #users = 1;

  constructor(
    private readonly limiter: ConcurrencyLimiter,
    private readonly response: ServerResponse,
    private bytes: number,
  ) {
    limiter.free.requests--;
    limiter.free.bytes -= bytes;
  }

  /** False if the holder has its share. Then the place counts against whom it did before. */
  sentBy(holder: unknown): boolean {
    const share = this.limiter.join(this.limiter.callers, holder, this.bytes);
    if (!share) return false;
    this.limiter.quit(this.#caller, this.bytes);
    this.#caller = share;
    return true;
  }

  /** For an endpoint, as soon as it knows the caller. */
  assign(caller: { session: object; reservation?: Reservation }): Refusal | undefined {
    caller.reservation = this;
    return this.sentBy(caller.session) ? undefined : shed('session');
  }

  /** `target` stands for a connector, a provider, or the open streams. */
  waitFor(target: unknown): Refusal | undefined {
    if (this.#users === 0 || this.#target?.holder === target) return undefined;
    const share = this.limiter.join(this.limiter.targets, target, this.bytes);
    if (!share) return shed('target');
    this.limiter.quit(this.#target, this.bytes);
    this.#target = share;
    return undefined;
  }

  /** Takes more bytes, if the room and the shares allow. */
  grow(bytes: number): boolean {
    const { limiter } = this;
    if (this.#users === 0) return false;
    if (!limiter.hasBytesFor(this.#caller, bytes) || !limiter.hasBytesFor(this.#target, bytes)) return false;
    this.bytes += bytes;
    limiter.free.bytes -= bytes;
    if (this.#caller) this.#caller.bytes += bytes;
    if (this.#target) this.#target.bytes += bytes;
    return true;
  }

  /** A tool's reply stays in memory while it is cleaned, and until its client has read it. */
  holdReply(bytes: number): Refusal | undefined {
    if (bytes <= SMALL_BYTES) return undefined;
    if (!this.grow(bytes)) return NO_CAPACITY_FOR_REPLY;
    this.response.once('prefinish', () => this.response.setTimeout(UNREAD_REPLY_MS));
    return undefined;
  }

  /** False if the place is gone already. Otherwise it needs one more `leave`. */
  keep(): boolean {
    return this.#users > 0 && ++this.#users > 0;
  }

  readonly leave = (): void => {
    if (--this.#users > 0) return;
    this.limiter.quit(this.#caller, this.bytes);
    this.limiter.quit(this.#target, this.bytes);
    this.limiter.free.requests++;
    this.limiter.free.bytes += this.bytes;
  };
}
