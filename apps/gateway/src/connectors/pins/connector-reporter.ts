import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { answerReports } from '#state';
import { Connectors } from '../index.ts';
import { LiveState } from '../../state/live-state.ts';
import { Pins } from './pins.ts';

/** Answers `control`'s requests for the status of this replica's connectors. */
@Injectable()
export class ConnectorReporter {
  constructor(bus: Bus, { replicaId: id }: LiveState, pins: Pins, connectors: Connectors) {
    answerReports(bus, id, async (workspace) => {
      // Report changed definitions first, so that the operator sees every tool that was refused as changed.
      await pins.settle();
      return { id, host: hostname(), connectors: connectors.reports(workspace) };
    });
  }
}
