import { Body, Controller, Post } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Caller, Route } from '../access/route.ts';
import { type PolicyRequests, policyRequests } from '../policies/schemas.ts';
import { DryRunService } from './dry-run.service.ts';

const ruleRef = z.object({ id: z.int(), label: z.string().nullable() });
const decisionSchema = z.object({
  verdict: z.string(),
  rule: ruleRef.nullable(),
  reason: z.string(),
  code: z.int().optional().describe('Of a refused call: the error code that the gateway would return'),
  stage: z.string().optional().describe('Of a call that the firewall refused: where'),
  flags: z.array(ruleRef).describe('The `flag` rules that matched'),
  labels: z
    .array(z.string())
    .optional()
    .describe('Under flow rules: those that the call would put on its conversation'),
  unknown_targets: z.array(z.string()).optional().describe('If a flow rule decided'),
  args: z.looseObject({}).describe('As the tool would get them'),
});

@Controller('api/workspace/firewall/test')
export class DryRunController {
  constructor(private readonly dryRuns: DryRunService) {}

  @Post()
  @Route({
    role: 'developer',
    summary: 'Evaluate a call, and neither run nor record it',
    returns: decisionSchema,
  })
  run(@Caller() operator: Operator, @Body({ schema: policyRequests.dryRun }) body: PolicyRequests['dryRun']) {
    return this.dryRuns.run(operator, body);
  }
}
