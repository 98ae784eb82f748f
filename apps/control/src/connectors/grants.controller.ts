import { Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { nameSchema } from '#policy';
import { grantViewSchema } from '#state';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { GrantsService, type ListGrants, listGrantsSchema, personSchema } from './grants.service.ts';

@Controller('api/workspace')
export class GrantsController {
  constructor(private readonly grants: GrantsService) {}

  @Get('grants')
  @Route({
    role: 'admin',
    summary: 'List what people have granted to connectors',
    returns: pageSchema(grantViewSchema),
  })
  list(@Caller() operator: Operator, @Query({ schema: listGrantsSchema }) query: ListGrants) {
    return this.grants.list(operator, query);
  }

  @Delete('grants/:person/:connector')
  @Route({ role: 'admin', summary: "Remove a person's grant" })
  remove(
    @Caller() operator: Operator,
    @Param('person', { schema: personSchema }) person: string,
    @Param('connector', { schema: nameSchema }) connector: string,
  ) {
    return this.grants.remove(operator, person, connector);
  }

  @Post('connectors/:name/login')
  @Route({
    role: 'admin',
    summary: "Make a link that signs a laptop's user in to a connector, once",
    returns: z.object({ path: z.string().describe('On the gateway') }),
  })
  login(@Caller() operator: Operator, @Param('name', { schema: nameSchema }) name: string) {
    return this.grants.login(operator, name);
  }
}
