import { type DynamicModule, Module } from '@nestjs/common';
import { PayloadKey, splitKeys } from '#audit';
import type { ServiceOptions } from '#runtime';
import { AuditController } from './audit.controller.ts';
import { EvidenceService } from './evidence.service.ts';
import { KeptPayloads, PAYLOAD_KEYS } from './kept-payloads.ts';
import { TrailExport } from './trail-export.ts';

@Module({ controllers: [AuditController], providers: [TrailExport, EvidenceService, KeptPayloads] })
export class AuditModule {
  static forRoot({ payloadKey }: ServiceOptions): DynamicModule {
    const keys = splitKeys(payloadKey).map((seed) => new PayloadKey(seed));
    return {
      module: AuditModule,
      global: true,
      exports: [KeptPayloads],
      providers: [{ provide: PAYLOAD_KEYS, useValue: keys }],
    };
  }
}
