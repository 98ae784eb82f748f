import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { type AuditEvent, EVENT_TYPES } from '#events';
import type { Operator } from '#operator-auth';
import { type Page, pageOf, pageQuery, textSchema, timeSchema } from '#store';

const columnFilters = z.object({
  session_id: textSchema.optional(),
  call_id: z.uuid().optional(),
  sub: textSchema.optional(),
  type: z.enum(EVENT_TYPES).optional(),
  tool_name: textSchema.optional(),
  verdict: textSchema.optional(),
});

export const listEventsSchema = z.strictObject({
  ...columnFilters.shape,
  since: timeSchema.optional(),
  until: timeSchema.optional(),
  ...pageQuery(z.tuple([timeSchema, z.string().regex(/^\d{1,18}$/)])),
});

export type ListEvents = z.infer<typeof listEventsSchema>;

interface Row {
  seq: string;
  time: Date;
  body: string;
}

@Injectable()
export class EventsService {
  constructor(private readonly store: DataSource) {}

  /** Newest first. `since` and `until` are both inclusive. */
  async list({ workspace }: Operator, request: ListEvents): Promise<Page<AuditEvent>> {
    const { since, until, cursor, limit } = request;
    const query = this.store
      .createQueryBuilder()
      .select(['seq', 'time', 'body'])
      .from('events', 'events')
      .where('workspace = :workspace', { workspace })
      .orderBy({ time: 'DESC', seq: 'DESC' })
      .limit(limit + 1);
    for (const column of columnFilters.keyof().options) {
      if (request[column] !== undefined)
        query.andWhere(`${column} = :${column}`, { [column]: request[column] });
    }
    if (since) query.andWhere('time >= :since', { since });
    if (until) query.andWhere('time <= :until', { until });
    if (cursor)
      query.andWhere('time <= :time AND (time < :time OR seq < :seq)', { time: cursor[0], seq: cursor[1] });

    return pageOf(
      await query.getRawMany<Row>(),
      limit,
      ({ time, seq }) => [time.toISOString(), seq],
      ({ body }) => JSON.parse(body) as AuditEvent,
    );
  }
}
