import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import type { AuditEvent } from '#events';
import type { Operator } from '#operator-auth';
import { type Page, pageOf, pageQuery, timeSchema } from '#store';
import { eventFiltersSchema, type EventRow, selectEvents, seqSchema } from './filters.ts';

export const listEventsSchema = eventFiltersSchema.extend(pageQuery(z.tuple([timeSchema, seqSchema])));

export type ListEvents = z.infer<typeof listEventsSchema>;

@Injectable()
export class EventsService {
  constructor(private readonly store: DataSource) {}

  /** Newest first. */
  async list({ workspace }: Operator, { cursor, limit, ...filters }: ListEvents): Promise<Page<AuditEvent>> {
    const query = selectEvents(this.store, workspace, filters)
      .orderBy({ time: 'DESC', seq: 'DESC' })
      .limit(limit + 1);
    if (cursor)
      query.andWhere('time <= :time AND (time < :time OR seq < :seq)', { time: cursor[0], seq: cursor[1] });

    return pageOf(
      await query.getRawMany<EventRow>(),
      limit,
      ({ time, seq }) => [time.toISOString(), seq],
      ({ body }) => JSON.parse(body) as AuditEvent,
    );
  }
}
