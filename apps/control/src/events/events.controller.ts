import { Controller, Get, Query, Req, Res, StreamableFile } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { eventSchema } from '#events';
import { Problem } from '#runtime';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { EventFeed } from './event-feed.ts';
import { EventsService, type ListEvents, listEventsSchema } from './events.service.ts';
import { type EventFilters, eventFiltersSchema } from './filters.ts';

const SSE = 'text/event-stream';

@Controller('api/workspace/firewall/events')
export class EventsController {
  constructor(
    private readonly events: EventsService,
    private readonly feed: EventFeed,
  ) {}

  @Get()
  @Route({ role: 'developer', summary: 'List events, newest first', returns: pageSchema(eventSchema) })
  list(@Caller() operator: Operator, @Query({ schema: listEventsSchema }) query: ListEvents) {
    return this.events.list(operator, query);
  }

  @Get('stream')
  @Route({
    role: 'developer',
    summary: 'Stream events; send Last-Event-ID to resume',
    returns: z.string(),
    mediaType: SSE,
  })
  async follow(
    @Caller() operator: Operator,
    @Query({ schema: eventFiltersSchema }) filters: EventFilters,
    @Req() { headers }: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const gone = new AbortController();
    reply.raw.once('close', () => gone.abort());
    const { authorization, 'last-event-id': lastEventId } = headers;
    const feed = await this.feed.open(operator, filters, {
      authorization,
      lastEventId: lastEventId?.toString(),
      gone: gone.signal,
    });
    if (feed instanceof Problem) return feed;
    reply.headers({ 'cache-control': 'no-store', 'x-accel-buffering': 'no', 'last-event-id': feed.start });
    return new StreamableFile(feed.stream, { type: SSE });
  }
}
