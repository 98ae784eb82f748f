import { Controller, Get, Query } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { Caller, Route } from '../access/route.ts';
import { OverviewService } from './overview.service.ts';
import { type OverviewQuery, overviewQuerySchema, overviewSchema } from './schemas.ts';

@Controller('api/workspace/overview')
export class OverviewController {
  constructor(private readonly overview: OverviewService) {}

  @Get()
  @Route({
    role: 'developer',
    summary: 'Count recent calls by verdict, tool and rule',
    returns: overviewSchema,
  })
  get(@Caller() operator: Operator, @Query({ schema: overviewQuerySchema }) query: OverviewQuery) {
    return this.overview.get(operator, query);
  }
}
