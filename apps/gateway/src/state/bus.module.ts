import { Module } from '@nestjs/common';
import { Bus, Publisher } from '#bus';
import { GatewaySettings } from '../settings.ts';

@Module({
  providers: [
    {
      provide: Bus,
      useFactory: ({ natsUrl }: GatewaySettings) => new Bus(natsUrl),
      inject: [GatewaySettings],
    },
    { provide: Publisher, useFactory: (bus: Bus) => new Publisher(bus), inject: [Bus] },
  ],
  exports: [Bus, Publisher],
})
export class BusModule {
  constructor(
    private readonly bus: Bus,
    private readonly publisher: Publisher,
  ) {}

  async onApplicationShutdown(): Promise<void> {
    this.publisher.close();
    await this.bus.close();
  }
}
