import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { KeysService } from './keys.service.ts';
import {
  type CreateKey,
  createKeySchema,
  keyIdSchema,
  keySchema,
  type ListKeys,
  listKeysSchema,
  newKeySchema,
} from './schemas.ts';

@Controller('api/workspace/keys')
export class KeysController {
  constructor(private readonly keys: KeysService) {}

  @Get()
  @Route({ role: 'admin', summary: 'List API keys', returns: pageSchema(keySchema) })
  list(@Caller() operator: Operator, @Query({ schema: listKeysSchema }) query: ListKeys) {
    return this.keys.list(operator, query);
  }

  @Post()
  @Route({ role: 'admin', summary: 'Create an API key', returns: newKeySchema, status: 201 })
  create(@Caller() operator: Operator, @Body({ schema: createKeySchema }) body: CreateKey) {
    return this.keys.create(operator, body);
  }

  @Delete(':id')
  @Route({ role: 'admin', summary: 'Delete an API key' })
  delete(@Caller() operator: Operator, @Param('id', { schema: keyIdSchema }) id: string) {
    return this.keys.delete(operator, id);
  }
}
