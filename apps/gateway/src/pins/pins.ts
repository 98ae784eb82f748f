import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { Sightings } from '#pins';
import { LiveState } from '../state/live-state.ts';
import { ConnectorPins } from './connector-pins.ts';

/** Gives each connector its pins. */
@Injectable()
export class Pins {
  readonly #sightings: Sightings;
  readonly #connectors = new Map<string, ConnectorPins>();

  constructor(
    bus: Bus,
    private readonly state: LiveState,
  ) {
    this.#sightings = new Sightings(bus);
  }

  open(workspace: string, connector: string): ConnectorPins {
    const pins = new ConnectorPins(workspace, connector, this.state, this.#sightings);
    this.#connectors.set(connector, pins);
    return pins;
  }

  async settle(): Promise<void> {
    await Promise.all(Array.from(this.#connectors.values(), (pins) => pins.settle()));
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#connectors.values(), (pins) => pins.close()));
  }
}
