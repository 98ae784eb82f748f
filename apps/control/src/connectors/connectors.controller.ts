import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { nameSchema } from '#policy';
import { type Accept, acceptedSchema, acceptSchema, connectorSchema } from '#state';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { ConnectorsService } from './connectors.service.ts';

@Controller('api/workspace/connectors')
export class ConnectorsController {
  constructor(private readonly connectors: ConnectorsService) {}

  @Get()
  @Route({
    role: 'member',
    summary: 'List connectors, with their health, tools and changed definitions',
    returns: pageSchema(connectorSchema).extend({
      gateways: z.int().describe('How many answered. With none, the list lacks connectors'),
    }),
  })
  list(@Caller() operator: Operator) {
    return this.connectors.list(operator);
  }

  @Post(':name/accept')
  @Route({ role: 'admin', summary: 'Accept changed tool definitions', returns: acceptedSchema })
  accept(
    @Caller() operator: Operator,
    @Param('name', { schema: nameSchema }) name: string,
    @Body({ schema: acceptSchema }) body: Accept,
  ) {
    return this.connectors.accept(operator, name, body);
  }
}
