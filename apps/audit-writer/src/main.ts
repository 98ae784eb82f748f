import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { DataSource } from 'typeorm';
import { Bus } from '#bus';
import { nestLogger, type StartService } from '#service';
import { openStore } from '#store';
import { AuditTable } from './audit-table.ts';
import { AuditWriter } from './audit-writer.ts';
import { Trimmer } from './trimmer.ts';

@Module({ providers: [AuditTable, AuditWriter, Trimmer] })
class AuditWriterModule {}

export const start: StartService = async ({ natsUrl, databaseUrl }) => {
  const bus = new Bus(natsUrl);
  const store = await openStore(databaseUrl);
  const providers = [
    { provide: Bus, useValue: bus },
    { provide: DataSource, useValue: store },
  ];
  const app = await NestFactory.createApplicationContext(
    { module: AuditWriterModule, providers },
    { logger: nestLogger, abortOnError: false },
  );
  return {
    async stop() {
      await app.close();
      await bus.close();
      await store.destroy();
    },
  };
};
