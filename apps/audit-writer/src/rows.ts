import { z } from 'zod';

// Postgres refuses NUL in text. The body keeps it, escaped; the column only serves searches.
const column = z
  .string()
  .max(512)
  .transform((text) => text.replaceAll('\0', '\uFFFD'));

/** What the table needs of an event. The rest is stored unread, so a newer gateway's events are kept whole. */
const columnsSchema = z.object({
  id: z.uuid().lowercase(),
  time: z.iso.datetime({ precision: 3 }).refine((time) => !time.startsWith('0000')),
  workspace: column,
  type: column,
  call_id: z.uuid().optional(),
  session_id: column.optional(),
  sub: column.optional(),
  tool_name: column.optional(),
  verdict: column.optional(),
});

export interface EventRow {
  columns: z.infer<typeof columnsSchema>;
  body: string;
}

export interface Rows {
  events: EventRow[];
  /** Lines that are not events. They are set aside, so that they neither block the rest nor get lost. */
  unreadable: string[];
}

export function readRows(messages: readonly string[]): Rows {
  const rows: Rows = { events: [], unreadable: [] };
  for (const message of messages) {
    for (const body of message.split('\n')) {
      if (body === '') continue;
      try {
        rows.events.push({ columns: columnsSchema.parse(JSON.parse(body)), body });
      } catch {
        rows.unreadable.push(body);
      }
    }
  }
  return rows;
}
