import { z } from 'zod';

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

/** The query of a list. A cursor carries the sort key of the last row that was sent, which `key` checks. */
export function pageQuery<Key>(key: z.ZodType<Key, string[]>) {
  return {
    limit: z.coerce.number().int().min(1).max(1000).default(100),
    cursor: z
      .string()
      .transform((cursor, context) => {
        const { data } = key.safeParse(Buffer.from(cursor, 'base64url').toString().split(' '));
        if (data === undefined) context.addIssue('must be the next_cursor of an earlier page');
        return data ?? z.NEVER;
      })
      .optional(),
  };
}

/** `rows` is what a query for `limit + 1` rows found: the extra one shows that there is more. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  keyOf: (row: Row) => string[],
  itemOf: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(itemOf),
    next_cursor: last === undefined ? null : Buffer.from(keyOf(last).join(' ')).toString('base64url'),
  };
}
