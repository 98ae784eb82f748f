import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { ApprovalsService } from './approvals.service.ts';
import {
  type ApprovalDecision,
  approvalSchema,
  decisionSchema,
  type ListApprovals,
  listApprovalsSchema,
} from './schemas.ts';

@Controller('api/workspace/firewall/approvals')
export class ApprovalsController {
  constructor(private readonly approvals: ApprovalsService) {}

  @Get()
  @Route({
    role: 'developer',
    approver: true,
    summary: 'List approvals',
    returns: pageSchema(approvalSchema),
  })
  list(@Caller() operator: Operator, @Query({ schema: listApprovalsSchema }) query: ListApprovals) {
    return this.approvals.list(operator, query);
  }

  @Get(':id')
  @Route({ role: 'developer', approver: true, summary: 'Read an approval', returns: approvalSchema })
  get(@Caller() operator: Operator, @Param('id', { schema: z.uuid() }) id: string) {
    return this.approvals.get(operator, id);
  }

  @Post(':id/decision')
  @Route({
    role: 'developer',
    approver: true,
    summary: 'Approve or reject a held call',
    returns: approvalSchema,
  })
  decide(
    @Caller() operator: Operator,
    @Param('id', { schema: z.uuid() }) id: string,
    @Body({ schema: decisionSchema }) body: ApprovalDecision,
  ) {
    return this.approvals.decide(operator, id, body);
  }
}
