import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { contextSchema, nameSchema, type SecurityContext } from '#policy';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { ContextsService } from './contexts.service.ts';
import {
  contextReplySchema,
  type ListContexts,
  listContextsSchema,
  type ReplaceContext,
  replaceContextSchema,
} from './schemas.ts';

@Controller('api/workspace/security-contexts')
export class ContextsController {
  constructor(private readonly contexts: ContextsService) {}

  @Get()
  @Route({ role: 'member', summary: 'List security contexts', returns: pageSchema(contextReplySchema) })
  list(@Caller() operator: Operator, @Query({ schema: listContextsSchema }) query: ListContexts) {
    return this.contexts.list(operator, query);
  }

  @Get(':name')
  @Route({ role: 'member', summary: 'Read a security context', returns: contextReplySchema })
  get(@Caller() operator: Operator, @Param('name', { schema: nameSchema }) name: string) {
    return this.contexts.get(operator, name);
  }

  @Post()
  @Route({ role: 'admin', summary: 'Create a security context', returns: contextReplySchema, status: 201 })
  create(@Caller() operator: Operator, @Body({ schema: contextSchema }) body: SecurityContext) {
    return this.contexts.create(operator, body);
  }

  @Put()
  @Route({ role: 'admin', summary: 'Replace a security context', returns: contextReplySchema })
  replace(@Caller() operator: Operator, @Body({ schema: replaceContextSchema }) body: ReplaceContext) {
    return this.contexts.replace(operator, body);
  }

  @Delete(':name')
  @Route({ role: 'admin', summary: 'Delete a security context; its sessions can then call nothing' })
  delete(@Caller() operator: Operator, @Param('name', { schema: nameSchema }) name: string) {
    return this.contexts.delete(operator, name);
  }
}
