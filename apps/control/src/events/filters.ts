import type { DataSource } from 'typeorm';
import { z } from 'zod';
import { EVENT_TYPES } from '#events';
import { textSchema, timeSchema } from '#store';

const columnFilters = z.strictObject({
  session_id: textSchema.optional(),
  call_id: z.uuid().optional(),
  sub: textSchema.optional(),
  type: z.enum(EVENT_TYPES).optional(),
  tool_name: textSchema.optional(),
  verdict: textSchema.optional(),
});

export const eventFiltersSchema = columnFilters.extend({
  since: timeSchema.optional(),
  until: timeSchema.optional(),
});
export type EventFilters = z.output<typeof eventFiltersSchema>;

/** An event's number within its workspace. */
export const seqSchema = z.string().regex(/^\d{1,15}$/);

export interface EventRow {
  seq: string;
  time: Date;
  body: string;
}

/** `since` and `until` are both inclusive. */
export function selectEvents(store: DataSource, workspace: string, filters: EventFilters) {
  const query = store
    .createQueryBuilder()
    .select(['seq', 'time', 'body'])
    .from('events', 'events')
    .where('workspace = :workspace', { workspace });
  for (const column of columnFilters.keyof().options) {
    if (filters[column] !== undefined)
      query.andWhere(`${column} = :${column}`, { [column]: filters[column] });
  }
  const { since, until } = filters;
  if (since) query.andWhere('time >= :since', { since });
  if (until) query.andWhere('time <= :until', { until });
  return query;
}
