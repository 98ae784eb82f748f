import { Controller, Delete, Get, Param, Query } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { nameSchema } from '#policy';
import { type SearchSessions, searchSessionsSchema, sessionSchema } from '#store';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { labelsQuerySchema, labelsReplySchema } from './schemas.ts';
import { SessionsService } from './sessions.service.ts';

@Controller('api/workspace/sessions')
export class SessionsController {
  constructor(private readonly sessions: SessionsService) {}

  @Get()
  @Route({
    role: 'developer',
    summary: 'List or search sessions, newest first',
    returns: pageSchema(sessionSchema),
  })
  list(@Caller() operator: Operator, @Query({ schema: searchSessionsSchema }) query: SearchSessions) {
    return this.sessions.list(operator, query);
  }

  @Get(':id')
  @Route({ role: 'developer', summary: 'Read a session, live or ended', returns: sessionSchema })
  get(@Caller() operator: Operator, @Param('id', { schema: nameSchema }) id: string) {
    return this.sessions.get(operator, id);
  }

  @Get(':id/labels')
  @Route({ role: 'developer', summary: "Read a conversation's labels", returns: labelsReplySchema })
  labels(
    @Caller() operator: Operator,
    @Param('id', { schema: nameSchema }) id: string,
    @Query({ schema: labelsQuerySchema }) query: { mcp_session_id?: string },
  ) {
    return this.sessions.labels(operator, id, query.mcp_session_id);
  }

  @Delete(':id/labels')
  @Route({ role: 'developer', summary: "Clear a conversation's labels" })
  clearLabels(@Caller() operator: Operator, @Param('id', { schema: nameSchema }) id: string) {
    return this.sessions.clearLabels(operator, id);
  }

  @Delete(':id')
  @Route({ role: 'admin', summary: 'Revoke a session' })
  revoke(@Caller() operator: Operator, @Param('id', { schema: nameSchema }) id: string) {
    return this.sessions.revoke(operator, id);
  }
}
