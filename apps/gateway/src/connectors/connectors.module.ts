import { Module } from '@nestjs/common';
import { GatewaySettings } from '../settings.ts';
import { StateModule } from '../state/state.module.ts';
import { Connectors } from './connectors.ts';
import { registerGauges } from './gauges.ts';
import { ConnectorReporter } from './pins/connector-reporter.ts';
import { Pins } from './pins/pins.ts';

@Module({
  imports: [StateModule],
  providers: [
    Pins,
    ConnectorReporter,
    {
      provide: Connectors,
      useFactory: ({ connectors, limits }: GatewaySettings, pins: Pins) =>
        new Connectors(connectors, limits, pins),
      inject: [GatewaySettings, Pins],
    },
  ],
  exports: [Connectors],
})
export class ConnectorsModule {
  constructor(
    private readonly connectors: Connectors,
    private readonly pins: Pins,
  ) {
    registerGauges(connectors);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.connectors.close();
    await this.pins.close();
  }
}
