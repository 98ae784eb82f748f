import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { answerReports } from '#state';
import { Connectors } from '../index.ts';
import { LiveState } from '../../state/live-state.ts';
import { Pins } from './pins.ts';

/** Tells `control`, when it asks, how this replica's connectors are. */
@Injectable()
export class ConnectorReporter {
  constructor(bus: Bus, { replicaId: id }: LiveState, pins: Pins, connectors: Connectors) {
    answerReports(bus, id, async (workspace) => {
      // Whatever has been refused here as changed must be on its way to the operator who is asking why.
      await pins.settle();
      return { id, host: hostname(), connectors: connectors.reports(workspace) };
    });
  }
}
