import { Module } from '@nestjs/common';
import { ConnectorsController } from './connectors.controller.ts';
import { ConnectorsService } from './connectors.service.ts';
import { GrantsController } from './grants.controller.ts';
import { GrantsService } from './grants.service.ts';
import { PinCollector } from './pin-collector.ts';

@Module({
  controllers: [ConnectorsController, GrantsController],
  providers: [ConnectorsService, GrantsService, PinCollector],
})
export class ConnectorsModule {}
