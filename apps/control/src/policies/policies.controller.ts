import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import type { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { PoliciesService } from './policies.service.ts';
import {
  idParamSchema,
  listPoliciesSchema,
  policyReplySchema,
  type PolicyRequests,
  policyRequests,
  policySummarySchema,
} from './schemas.ts';

@Controller('api/workspace/firewall/policies')
export class PoliciesController {
  constructor(private readonly policies: PoliciesService) {}

  @Get()
  @Route({
    role: 'member',
    summary: 'List policies, without rules',
    returns: pageSchema(policySummarySchema),
  })
  list(
    @Caller() operator: Operator,
    @Query({ schema: listPoliciesSchema }) query: z.output<typeof listPoliciesSchema>,
  ) {
    return this.policies.list(operator, query);
  }

  @Get(':id')
  @Route({ role: 'member', summary: 'Read a policy and its rules', returns: policyReplySchema })
  get(@Caller() operator: Operator, @Param('id', { schema: idParamSchema }) id: number) {
    return this.policies.get(operator, id);
  }

  @Post()
  @Route({ role: 'developer', summary: 'Create a policy', returns: policyReplySchema, status: 201 })
  create(
    @Caller() operator: Operator,
    @Body({ schema: policyRequests.createPolicy }) body: PolicyRequests['createPolicy'],
  ) {
    return this.policies.create(operator, body);
  }

  @Put()
  @Route({ role: 'developer', summary: 'Change the given fields of a policy', returns: policyReplySchema })
  update(
    @Caller() operator: Operator,
    @Body({ schema: policyRequests.updatePolicy }) body: PolicyRequests['updatePolicy'],
  ) {
    return this.policies.update(operator, body);
  }

  @Delete(':id')
  @Route({ role: 'developer', summary: 'Delete a policy, unless a context uses it' })
  delete(@Caller() operator: Operator, @Param('id', { schema: idParamSchema }) id: number) {
    return this.policies.delete(operator, id);
  }
}
