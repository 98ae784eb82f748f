import { setMaxListeners } from 'node:events';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { log, pause, repeat, type Repeating } from '#runtime';
import { counter } from '#runtime/telemetry';
import { Deliveries, type Delivery } from './deliveries.ts';
import { send } from './send.ts';
import { type Webhook, Webhooks } from './webhooks.ts';

const LOOK_EVERY_MS = 200;
/** Then it only moves the cursors on, so that a webhook that is added later does not get old events. */
const WITHOUT_WEBHOOKS_MS = 1000;
const AT_ONCE = 16;
const LONGEST_PAUSE_SECONDS = 3600;

const attempts = counter(
  { name: 'callward_webhook_attempts_total', help: 'Attempts to deliver to a webhook.' },
  'webhook',
  'result',
);

/** Sends pending webhook deliveries. Each has a worker of its own, so a dead receiver delays no other. */
@Injectable()
export class DeliveryWorkers implements OnApplicationBootstrap, OnModuleDestroy {
  readonly #workers = new Map<string, Repeating>();
  #collecting?: Repeating;

  constructor(
    private readonly webhooks: Webhooks,
    private readonly deliveries: Deliveries,
  ) {}

  onApplicationBootstrap(): void {
    this.#collecting = repeat('collecting events for webhooks', LOOK_EVERY_MS, async (stopped) => {
      for (const { name } of this.webhooks.all) if (!this.#workers.has(name)) this.#startWorker(name);
      await this.deliveries.collect(this.webhooks.all);
      if (this.webhooks.all.length === 0) await pause(WITHOUT_WEBHOOKS_MS, stopped);
    });
  }

  async onModuleDestroy(): Promise<void> {
    await this.#collecting?.stop();
    await Promise.all([...this.#workers.values()].map((worker) => worker.stop()));
  }

  #startWorker(name: string): void {
    for (const result of ['delivered', 'failed']) attempts(name, result);
    const worker = repeat(`delivering to the webhook ${name}`, LOOK_EVERY_MS, async (stopped) => {
      setMaxListeners(AT_ONCE + 1, stopped);
      for (let taken = AT_ONCE; taken === AT_ONCE && !stopped.aborted;) {
        const webhook = this.webhooks.all.find((each) => each.name === name);
        if (!webhook) return;
        const due = await this.deliveries.takeDue(webhook, AT_ONCE);
        await Promise.all(due.map((delivery) => this.#deliver(webhook, delivery, stopped)));
        taken = due.length;
      }
    });
    this.#workers.set(name, worker);
  }

  async #deliver(webhook: Webhook, delivery: Delivery, stopped: AbortSignal): Promise<void> {
    const { event } = delivery;
    if (event.type === 'SequenceMatched' && event.shadow) return this.deliveries.done(delivery);
    const failure = await send(webhook, event, stopped);
    attempts(webhook.name, failure === undefined ? 'delivered' : 'failed').add();
    if (failure === undefined) return this.deliveries.done(delivery);
    if (delivery.attempts < webhook.max_attempts || stopped.aborted) {
      return this.deliveries.retry(
        delivery,
        failure,
        Math.min(2 ** (delivery.attempts - 1), LONGEST_PAUSE_SECONDS),
      );
    }
    log.error({ webhook: webhook.name, event: event.id, failure }, 'parked a delivery');
    await this.deliveries.park(delivery, webhook.name, failure);
  }
}
