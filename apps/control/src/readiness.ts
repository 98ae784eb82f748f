import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Bus } from '#bus';
import type { Readiness } from '#runtime/http';
import { storeNotReadyReason } from '#store';

/** `control` listens only once it has applied the config file, so readiness depends only on its stores. */
@Injectable()
export class ControlReadiness implements Readiness {
  constructor(
    private readonly bus: Bus,
    private readonly store: DataSource,
  ) {}

  async notReadyReason(): Promise<string | undefined> {
    return this.bus.notReadyReason ?? storeNotReadyReason(this.store);
  }
}
