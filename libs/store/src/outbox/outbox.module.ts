import type { DynamicModule, OnApplicationShutdown } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Bus } from '#bus';
import type { ServiceOptions } from '#runtime';
import { openStore } from '../open.ts';
import { Outbox } from './outbox.ts';

/** Postgres, NATS and the outbox between them, for every module of a service that writes state. */
export class OutboxModule {
  static forRoot({ natsUrl, databaseUrl }: ServiceOptions): DynamicModule {
    return {
      module: OutboxModule,
      global: true,
      providers: [
        { provide: Bus, useFactory: () => new Bus(natsUrl) },
        { provide: DataSource, useFactory: () => openStore(databaseUrl) },
        {
          provide: Outbox,
          useFactory: (store: DataSource, bus: Bus) => Outbox.open(store, bus),
          inject: [DataSource, Bus],
        },
        { provide: 'shutdown', useFactory: closeInOrder, inject: [Outbox, Bus, DataSource] },
      ],
      exports: [Bus, DataSource, Outbox],
    };
  }
}

function closeInOrder(outbox: Outbox, bus: Bus, store: DataSource): OnApplicationShutdown {
  return {
    async onApplicationShutdown() {
      await outbox.close();
      await bus.close();
      await store.destroy();
    },
  };
}
