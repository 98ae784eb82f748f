import { Readable } from 'node:stream';
import { Body, Controller, Post, StreamableFile } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { backtestReportSchema, learnedContextSchema } from '#authoring';
import { Problem } from '#runtime';
import { Caller, Route } from '../access/route.ts';
import { type PolicyRequests, policyRequests } from '../policies/schemas.ts';
import { BacktestService } from './backtest.service.ts';
import { CheckService } from './check.service.ts';
import { type Learn, learnSchema, LearnService } from './learn.service.ts';

const JSON_LINES = 'application/jsonl';

const warningsSchema = z.object({
  warnings: z.array(
    z.object({ rule_index: z.int().describe('Its place in `rules`, from 0'), message: z.string() }),
  ),
});

@Controller('api/workspace/firewall')
export class AuthoringController {
  constructor(
    private readonly checks: CheckService,
    private readonly backtests: BacktestService,
    private readonly learning: LearnService,
  ) {}

  @Post('check')
  @Route({
    role: 'developer',
    summary: 'Check a policy for likely mistakes',
    returns: warningsSchema,
  })
  check(@Caller() operator: Operator, @Body({ schema: policyRequests.check }) body: PolicyRequests['check']) {
    return this.checks.check(operator, body);
  }

  @Post('backtest')
  @Route({
    role: 'developer',
    summary: 'Replay the newest calls against a policy',
    returns: backtestReportSchema,
  })
  backtest(
    @Caller() operator: Operator,
    @Body({ schema: policyRequests.backtest }) body: PolicyRequests['backtest'],
  ) {
    return this.backtests.run(operator, body);
  }

  @Post('backtest/stream')
  @Route({
    role: 'developer',
    summary: 'Replay any number of calls, streaming `{done, total}` lines and then a `{report}`',
    returns: z.string(),
    mediaType: JSON_LINES,
  })
  async streamBacktest(
    @Caller() operator: Operator,
    @Body({ schema: policyRequests.streamBacktest }) body: PolicyRequests['streamBacktest'],
  ) {
    const lines = await this.backtests.stream(operator, body);
    if (lines instanceof Problem) return lines;
    const text = Readable.from(lines).map((line) => `${JSON.stringify(line)}\n`);
    return new StreamableFile(text, { type: JSON_LINES });
  }

  // The reply reveals the arguments of recorded calls.
  @Post('learn')
  @Route({
    role: 'admin',
    summary: 'Find the narrowest context that allows the calls of sessions',
    returns: learnedContextSchema,
  })
  learn(@Caller() operator: Operator, @Body({ schema: learnSchema }) body: Learn) {
    return this.learning.learn(operator, body);
  }
}
