import { Module } from '@nestjs/common';
import { AuthoringController } from './authoring.controller.ts';
import { BacktestService } from './backtest.service.ts';
import { CheckService } from './check.service.ts';
import { LearnService } from './learn.service.ts';
import { RecordedCalls } from './recorded-calls.ts';

@Module({
  controllers: [AuthoringController],
  providers: [CheckService, BacktestService, LearnService, RecordedCalls],
})
export class AuthoringModule {}
