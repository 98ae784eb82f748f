import { Controller, Get, Query } from '@nestjs/common';
import { eventSchema } from '#events';
import type { Operator } from '#operator-auth';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { EventsService, type ListEvents, listEventsSchema } from './events.service.ts';

@Controller('api/workspace/firewall/events')
export class EventsController {
  constructor(private readonly events: EventsService) {}

  @Get()
  @Route({ role: 'developer', summary: 'List events, newest first', returns: pageSchema(eventSchema) })
  list(@Caller() operator: Operator, @Query({ schema: listEventsSchema }) query: ListEvents) {
    return this.events.list(operator, query);
  }
}
