import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.ts';
import { GatewaySettings } from '../settings.ts';
import { StateModule } from '../state/state.module.ts';
import { Connectors } from './connectors.ts';
import { registerGauges } from './gauges.ts';
import { Sandbox } from './mcp/stdio/sandbox.ts';
import { ConnectorReporter } from './pins/connector-reporter.ts';
import { Pins } from './pins/pins.ts';

@Module({
  // Closing a connector ends its calls, whose outcomes must still be sent. So the audit module closes after this one.
  imports: [AuditModule, StateModule],
  providers: [
    Pins,
    ConnectorReporter,
    {
      provide: Connectors,
      useFactory: ({ current, sandbox }: GatewaySettings, pins: Pins) =>
        new Connectors(current.connectors, current.limits, pins, sandbox && new Sandbox(sandbox)),
      inject: [GatewaySettings, Pins],
    },
  ],
  exports: [Connectors],
})
export class ConnectorsModule {
  constructor(
    private readonly connectors: Connectors,
    settings: GatewaySettings,
  ) {
    settings.onReload((next) => () => connectors.configure(next.connectors, next.limits));
    registerGauges(connectors);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.connectors.close();
  }
}
