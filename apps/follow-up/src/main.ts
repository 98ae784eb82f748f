import { Module } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Bus, MATCHES_FEED, serveFeed } from '#bus';
import { loadConfig } from '#config';
import type { StartService } from '#runtime';
import { OutboxModule, storeNotReadyReason } from '#store';
import { Actions } from './actions/actions.ts';
import { MatchesController } from './actions/matches.controller.ts';
import { DeliveryWorkers } from './webhooks/delivery-workers.ts';
import { Deliveries } from './webhooks/deliveries.ts';
import { Webhooks } from './webhooks/webhooks.ts';

@Module({ controllers: [MatchesController], providers: [Actions, DeliveryWorkers, Deliveries] })
class FollowUpModule {}

export const start: StartService = async (options) => {
  const read = () => loadConfig(options.configFile, ['webhooks']).webhooks;
  const webhooks = new Webhooks(read());
  const app = await serveFeed(MATCHES_FEED, {
    module: FollowUpModule,
    imports: [OutboxModule.forRoot(options)],
    providers: [{ provide: Webhooks, useValue: webhooks }],
  });
  return {
    notReadyReason: () => app.get(Bus).notReadyReason ?? storeNotReadyReason(app.get(DataSource)),
    reload: async () => webhooks.replace(read()),
    stop: () => app.close(),
  };
};
