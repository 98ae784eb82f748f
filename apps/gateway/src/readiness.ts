import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { Refusal } from '#refusal';
import type { Readiness } from '#runtime/http';
import { Recorder } from './audit/recorder.ts';
import { LiveState } from './state/live-state.ts';

@Injectable()
export class GatewayReadiness implements Readiness {
  constructor(
    private readonly bus: Bus,
    private readonly state: LiveState,
    private readonly recorder: Recorder,
  ) {}

  notReadyReason(): string | undefined {
    if (!this.bus.isUp) return this.bus.notReadyReason;
    if (this.recorder.notReadyReason) return this.recorder.notReadyReason;
    if (this.state.view() instanceof Refusal) return 'the state is not known to be current';
    if (!this.state.hasOwnConfig) return 'control has not applied this config file';
    return undefined;
  }
}
