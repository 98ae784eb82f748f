import { Controller, Delete, Get, Param, Query } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { nameSchema } from '#policy';
import { type ListSessions, listSessionsSchema, sessionSchema } from '#store';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { SessionsService } from './sessions.service.ts';

@Controller('api/workspace/sessions')
export class SessionsController {
  constructor(private readonly sessions: SessionsService) {}

  @Get()
  @Route({
    role: 'developer',
    summary: 'List live sessions, newest first',
    returns: pageSchema(sessionSchema),
  })
  list(@Caller() operator: Operator, @Query({ schema: listSessionsSchema }) query: ListSessions) {
    return this.sessions.list(operator, query);
  }

  @Delete(':id')
  @Route({ role: 'admin', summary: 'Revoke a session' })
  revoke(@Caller() operator: Operator, @Param('id', { schema: nameSchema }) id: string) {
    return this.sessions.revoke(operator, id);
  }
}
