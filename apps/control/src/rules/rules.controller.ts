import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Caller, Route } from '../access/route.ts';
import { idParamSchema, type PolicyRequests, policyRequests, ruleReplySchema } from '../policies/schemas.ts';
import { RulesService } from './rules.service.ts';

const foundRuleSchema = ruleReplySchema.safeExtend({ policy_name: z.string() });

@Controller('api/workspace/firewall/rules')
export class RulesController {
  constructor(private readonly rules: RulesService) {}

  @Get(':id')
  @Route({ role: 'member', summary: 'Read a rule', returns: foundRuleSchema })
  get(@Caller() operator: Operator, @Param('id', { schema: idParamSchema }) id: number) {
    return this.rules.get(operator, id);
  }

  @Post()
  @Route({ role: 'developer', summary: 'Add a rule to a policy', returns: ruleReplySchema, status: 201 })
  create(
    @Caller() operator: Operator,
    @Body({ schema: policyRequests.createRule }) body: PolicyRequests['createRule'],
  ) {
    return this.rules.create(operator, body);
  }

  @Put()
  @Route({ role: 'developer', summary: 'Replace a rule', returns: ruleReplySchema })
  update(
    @Caller() operator: Operator,
    @Body({ schema: policyRequests.updateRule }) body: PolicyRequests['updateRule'],
  ) {
    return this.rules.update(operator, body);
  }

  @Delete(':id')
  @Route({ role: 'developer', summary: 'Delete a rule' })
  delete(@Caller() operator: Operator, @Param('id', { schema: idParamSchema }) id: number) {
    return this.rules.delete(operator, id);
  }
}
