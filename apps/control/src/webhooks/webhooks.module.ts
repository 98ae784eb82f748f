import { Module } from '@nestjs/common';
import { DeliveriesService } from './deliveries.service.ts';
import { WebhooksController } from './webhooks.controller.ts';

@Module({ controllers: [WebhooksController], providers: [DeliveriesService] })
export class WebhooksModule {}
