import { Module } from '@nestjs/common';
import { ConnectorsController } from './connectors.controller.ts';
import { ConnectorsService } from './connectors.service.ts';
import { PinCollector } from './pin-collector.ts';

@Module({ controllers: [ConnectorsController], providers: [ConnectorsService, PinCollector] })
export class ConnectorsModule {}
