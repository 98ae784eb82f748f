import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { Bus, CALLS_FEED, type FeedEvent, type Partition, Publisher } from '#bus';
import { Announcer } from './announcer.ts';
import { GatewayState } from './gateway-state.ts';
import { Matcher } from './matcher.ts';
import { Tracks } from './tracks.ts';

@Controller()
export class CallsController {
  /** What is in memory lasts as long as one turn at the partition: after any fault it is read again. */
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
    const [tracks, announcer] = await Promise.all([
      Tracks.load(this.bus, partition.number),
      Announcer.open(this.bus, this.publisher, partition),
    ]);
    // Fails if another matcher has moved on meanwhile, and makes that matcher's next commit fail if not.
    await partition.commit();
    const matcher = new Matcher(partition, tracks, announcer, this.state);
    this.#matchers.set(partition, matcher);
    return matcher;
  }
}
