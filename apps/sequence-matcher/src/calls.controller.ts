import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { Bus, CALLS_FEED, type FeedEvent, type Partition, Publisher } from '#bus';
import { MatchPublisher } from './match-publisher.ts';
import { GatewayState } from './gateway-state.ts';
import { Matcher } from './matcher.ts';
import { ProgressStore } from './progress-store.ts';

@Controller()
export class CallsController {
  /** A matcher lives while this instance owns the partition. After any fault, a new one loads the saved state. */
  readonly #matchers = new WeakMap<Partition, Matcher>();

  constructor(
    private readonly bus: Bus,
    private readonly publisher: Publisher,
    private readonly state: GatewayState,
  ) {}

  @EventPattern<string>(CALLS_FEED.name)
  async onCalls(@Payload() events: FeedEvent[], @Ctx() partition: Partition): Promise<void> {
    const matcher = this.#matchers.get(partition) ?? (await this.#takeOver(partition));
    await matcher.take(events);
  }

  async #takeOver(partition: Partition): Promise<Matcher> {
    const [store, matchPublisher] = await Promise.all([
      ProgressStore.load(this.bus, partition.number),
      MatchPublisher.open(this.bus, this.publisher, partition),
    ]);
    // Fails if another matcher has moved on meanwhile, and makes that matcher's next commit fail if not.
    await partition.commit();
    const matcher = new Matcher(partition, store, matchPublisher, this.state);
    this.#matchers.set(partition, matcher);
    return matcher;
  }
}
