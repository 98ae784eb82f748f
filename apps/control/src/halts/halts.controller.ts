import { Body, Controller, Get, Put, Query } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { Caller, Route } from '../access/route.ts';
import { HaltsService } from './halts.service.ts';
import { haltsSchema, type ListHalts, listHaltsSchema, type SetHalt, setHaltSchema } from './schemas.ts';

@Controller('api/workspace/halt')
export class HaltsController {
  constructor(private readonly halts: HaltsService) {}

  @Get()
  @Route({ role: 'member', summary: 'List what is halted', returns: haltsSchema })
  list(@Caller() operator: Operator, @Query({ schema: listHaltsSchema }) query: ListHalts) {
    return this.halts.list(operator, query);
  }

  @Put()
  @Route({
    role: 'developer',
    summary: 'Halt or resume the workspace, a connector or a session',
    returns: setHaltSchema,
  })
  set(@Caller() operator: Operator, @Body({ schema: setHaltSchema }) body: SetHalt) {
    return this.halts.set(operator, body);
  }
}
