import { Module } from '@nestjs/common';
import { StateModule } from '../state/state.module.ts';
import { EventQueue } from './event-queue.ts';
import { Payloads } from './payloads.ts';
import { Recorder } from './recorder.ts';
import { Rejections } from './rejections.ts';

@Module({
  imports: [StateModule],
  providers: [Recorder, Payloads, Rejections, EventQueue],
  exports: [Recorder, Rejections, EventQueue],
})
export class AuditModule {}
