import { Module } from '@nestjs/common';
import { BusModule } from './bus.module.ts';
import { LiveState } from './live-state.ts';

@Module({ imports: [BusModule], providers: [LiveState], exports: [BusModule, LiveState] })
export class StateModule {}
