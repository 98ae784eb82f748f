import { Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { ObservedTools } from '#state';
import { LiveState } from '../../state/live-state.ts';
import { ConnectorPins } from './connector-pins.ts';

/** Gives each connector its pins. */
@Injectable()
export class Pins {
  readonly #observedTools: ObservedTools;
  readonly #connectors = new Set<ConnectorPins>();

  constructor(
    bus: Bus,
    private readonly state: LiveState,
  ) {
    this.#observedTools = new ObservedTools(bus);
  }

  open(workspace: string, connector: string): ConnectorPins {
    const pins = new ConnectorPins(workspace, connector, this.state, this.#observedTools);
    this.#connectors.add(pins);
    return pins;
  }

  async settle(): Promise<void> {
    await Promise.all(Array.from(this.#connectors, (pins) => pins.settle()));
  }

  async close(pins: ConnectorPins | undefined): Promise<void> {
    if (pins && this.#connectors.delete(pins)) await pins.close();
  }
}
