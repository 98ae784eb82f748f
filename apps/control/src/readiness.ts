import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Bus } from '#bus';
import type { Readiness } from '#http';

const NO_POSTGRES = 'Postgres is not reachable';

/** `control` listens only once it has applied the config file, so all that is left to ask about is its stores. */
@Injectable()
export class ControlReadiness implements Readiness {
  constructor(
    private readonly bus: Bus,
    private readonly store: DataSource,
  ) {}

  async obstacle(): Promise<string | undefined> {
    if (!this.bus.isUp) return 'NATS is not reachable';
    const answers = this.store.query('SELECT 1').then(
      () => undefined,
      () => NO_POSTGRES,
    );
    return Promise.race([answers, sleep(2000, NO_POSTGRES, { ref: false })]);
  }
}
