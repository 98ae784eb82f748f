import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { type FeedEvent, MATCHES_FEED, type Partition } from '#bus';
import { Actions } from './actions.ts';

const MATCHES_PER_WRITE = 100;

@Controller()
export class MatchesController {
  constructor(private readonly actions: Actions) {}

  @EventPattern<string>(MATCHES_FEED.name)
  async onMatches(@Payload() events: FeedEvent[], @Ctx() partition: Partition): Promise<void> {
    const matches = events.map(({ event }) => event).filter(({ actions }) => actions?.length);
    while (matches.length > 0) await this.actions.takeFor(matches.splice(0, MATCHES_PER_WRITE));
    await partition.commit();
  }
}
