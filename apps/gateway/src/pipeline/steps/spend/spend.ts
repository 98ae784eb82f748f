import { Injectable } from '@nestjs/common';
import { Bucket, Bus, Ledger, Publisher } from '#bus';
import { SPEND_REQUEST, type SpendReply, type SpendRequest } from '#events';
import { Refusal } from '#refusal';
import { pause, repeat } from '#runtime';
import { scopedId } from '#state';
import type { Session } from '../../../state/gateway-view.ts';
import { LiveState } from '../../../state/live-state.ts';

const SWEEP_EVERY_MS = 300_000;
const RECOUNT_TIMEOUT_MS = 4000;

export interface Charge {
  /** The session's spend with this charge. */
  total: number;
  /** Replaces the amount that was claimed by the true one, whatever the cap. Call it once at most. */
  settle(microcents: number): Promise<void>;
}

/** What each session has spent, in microcents, on all replicas together. */
@Injectable()
export class Spend {
  readonly #bucket: Bucket;
  readonly #ledger: Ledger<number>;
  readonly #sweeping;

  constructor(
    private readonly bus: Bus,
    publisher: Publisher,
    private readonly state: LiveState,
  ) {
    this.#bucket = new Bucket(bus, 'callward_spend');
    this.#ledger = new Ledger(this.#bucket, publisher, { keys: 100_000 });
    // At once, so that new sessions are younger than the bucket. If this fails, the first claim makes it.
    bus.on('up', () => void this.#bucket.ensure().catch(() => undefined));
    this.#sweeping = repeat('forgetting the spend of ended sessions', 1000, async (stopped) => {
      await this.#sweep();
      await pause(SWEEP_EVERY_MS, stopped);
    });
  }

  /** Adds a price or an estimate, unless the spend would pass `cap`. Throws while the spend is not known. */
  async claim(session: Session, microcents: number, cap = Infinity): Promise<Charge | undefined> {
    const { link } = this.bus;
    const total = await this.#add(session, microcents, cap);
    if (total === undefined) return undefined;
    const settle = async (actual: number) => {
      // A spend that was counted again after an outage may not hold this claim, so nothing is taken off it.
      if (actual > microcents || (actual < microcents && this.bus.link === link)) {
        await this.#add(session, actual - microcents, Infinity);
      }
    };
    return { total, settle };
  }

  onApplicationShutdown(): Promise<void> {
    return this.#sweeping.stop();
  }

  #add(session: Session, microcents: number, cap: number): Promise<number | undefined> {
    return this.#ledger.update(
      scopedId(session.workspace, session.id),
      () => this.#recount(session),
      (spent) => {
        const total = Math.max(0, spent + microcents);
        return total > cap ? [spent, undefined] : [total, total];
      },
    );
  }

  // No entry means no spend, unless the session is older than the bucket. Then only the audit trail knows.
  async #recount({ workspace, id, created_at }: Session): Promise<number> {
    const before = await this.#bucket.epoch();
    if (created_at > before) return 0;
    const request = JSON.stringify({ workspace, session_id: id, before } satisfies SpendRequest);
    const reply = await this.bus.link.nats.request(SPEND_REQUEST, request, { timeout: RECOUNT_TIMEOUT_MS });
    const { microcents } = reply.json<SpendReply>();
    if (microcents === undefined)
      throw new Error("the events that hold a session's spend are not all stored yet");
    return microcents;
  }

  async #sweep(): Promise<void> {
    await this.#bucket.ensure();
    const keys = await this.#bucket.keys();
    // Taken after the keys, so it knows every session that had spent by then.
    const view = this.state.view();
    if (view instanceof Refusal) throw new Error('the sessions are not known yet');
    const ended = keys.filter((key) => {
      const dot = key.indexOf('.');
      return !view.session(key.slice(0, dot), key.slice(dot + 1));
    });
    for (const key of ended) await this.#bucket.erase(key);
  }
}
