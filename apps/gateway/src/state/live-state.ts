import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { Refusal } from '#refusal';
import { gauge } from '#runtime/telemetry';
import { Mirror, StateBuckets } from '#state';
import { GatewaySettings } from '../settings.ts';
import { GatewayView } from './gateway-view.ts';

const NO_LEASE = new Refusal(
  'UNAVAILABLE',
  'The gateway cannot confirm that its rules are current, and nothing ran. Try again shortly.',
);

@Injectable()
export class LiveState {
  readonly #mirror: Mirror<GatewayView>;
  #hasOwnConfig = false;
  readonly #sweeper = setInterval(() => this.#mirror.view?.dropExpired(Date.now()), 60_000).unref();

  constructor(bus: Bus, { configDigest }: GatewaySettings) {
    const onConfigApplied = (digest: string | null) => {
      this.#hasOwnConfig ||= configDigest === undefined || configDigest === digest;
    };
    this.#mirror = new Mirror(new StateBuckets(bus), () => new GatewayView(onConfigApplied));
    gauge(
      { name: 'callward_lease_valid', help: 'Whether the rules are known to be current.', aggregator: 'min' },
      () => Number(this.#mirror.view !== undefined),
    );
  }

  /** Ask again after every wait: the answer holds only for the present turn of the event loop. */
  view(): GatewayView | Refusal {
    return this.#mirror.view ?? NO_LEASE;
  }

  /** Wait for this, if there is one, before `view`. Then a busy event loop delays a call, and does not refuse it. */
  overdueRenewal(): Promise<void> | undefined {
    return this.#mirror.overdueRenewal();
  }

  get replicaId(): string {
    return this.#mirror.id;
  }

  /** Whether the contexts and policies of this gateway's config file are in force, or have been since it started. */
  get hasOwnConfig(): boolean {
    return this.#hasOwnConfig;
  }

  onApplicationShutdown(): Promise<void> {
    clearInterval(this.#sweeper);
    return this.#mirror.close();
  }
}
