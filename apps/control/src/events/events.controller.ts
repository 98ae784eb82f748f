import { Controller, Get, Query } from '@nestjs/common';
import type { Operator } from '#operator-auth';
import { Caller, Needs } from '../access/access.ts';
import { EventsService, type ListEvents, listEventsSchema } from './events.service.ts';

@Controller('api/workspace/firewall/events')
export class EventsController {
  constructor(private readonly events: EventsService) {}

  @Get()
  @Needs('developer')
  list(@Caller() operator: Operator, @Query({ schema: listEventsSchema }) query: ListEvents) {
    return this.events.list(operator, query);
  }
}
