import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Bus, EventReader } from '#bus';
import { pause, repeat, type Repeating } from '#runtime';
import { AuditTable } from './audit-table.ts';
import { Retention } from './retention.ts';
import { readRows } from './rows.ts';
import { Trimmer } from './trimmer.ts';

/** Lets events gather between commits: a thousand rows cost little more than one. */
const LINGER_MS = 100;

/** Moves events from the stream into Postgres. Several may run: an event that is already there is skipped. */
@Injectable()
export class AuditWriter implements OnApplicationBootstrap, OnModuleDestroy {
  #jobs: Repeating[] = [];
  #caughtUp = false;

  constructor(
    private readonly bus: Bus,
    private readonly table: AuditTable,
    private readonly trimmer: Trimmer,
    private readonly retention: Retention,
  ) {}

  onApplicationBootstrap(): void {
    this.#jobs = [
      repeat('storing events', 250, (stopped) => this.#follow(stopped)),
      repeat('trimming the event stream', 5000, () => this.trimmer.trim()),
      // Retention cannot see what the events that still wait in the stream will need.
      repeat('removing old events', 5000, async (stopped) => {
        if (this.#caughtUp) await this.retention.removeDue(stopped);
      }),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.#jobs.map((job) => job.stop()));
  }

  // Any fault ends this reader, and the next one starts from the position that was last committed.
  async #follow(stopped: AbortSignal): Promise<void> {
    const position = await this.table.position();
    if (position) this.trimmer.stored(position);
    const reader = await EventReader.open(this.bus.link, position);
    try {
      while (!stopped.aborted) {
        const batch = await reader.next();
        if (batch) {
          await this.table.append(readRows(batch.messages), batch.last);
          this.trimmer.stored(batch.last);
        }
        this.#caughtUp = !batch?.full;
        if (batch && !batch.full) await pause(LINGER_MS, stopped);
      }
    } finally {
      this.#caughtUp = false;
      await reader.close();
    }
  }
}
