import { type DataSource, IsNull, LessThanOrEqual, MoreThan, Not } from 'typeorm';
import { z } from 'zod';
import { nameSchema } from '#policy';
import { pageOf, pageQuery } from '../page.ts';
import { SessionRow } from '../entities/session.ts';
import { textSchema, timeSchema } from '../text.ts';
import { describeSession, sessionSchema } from './describe.ts';

export const listSessionsSchema = z.strictObject(pageQuery(z.tuple([timeSchema, nameSchema])));
export type ListSessions = z.infer<typeof listSessionsSchema>;

export const searchSessionsSchema = listSessionsSchema.extend({
  status: z
    .enum([...sessionSchema.shape.status.options, 'any'])
    .optional()
    .describe('`active` if left out'),
  search: textSchema.optional().describe("Part of a session's id, subject, context or workload, in any case"),
});
export type SearchSessions = z.infer<typeof searchSessionsSchema>;

/** Newest first. */
export async function listSessions(
  store: DataSource,
  where: { workspace: string; opened_by?: string },
  { limit, cursor, status = 'active', search }: SearchSessions,
) {
  const now = new Date();
  const ofStatus = {
    active: { revoked_at: IsNull(), expires_at: MoreThan(now) },
    expired: { revoked_at: IsNull(), expires_at: LessThanOrEqual(now) },
    revoked: { revoked_at: Not(IsNull()) },
    any: {},
  }[status];
  const query = store
    .createQueryBuilder(SessionRow, 'session')
    .where({ ...where, ...ofStatus })
    .orderBy({ created_at: 'DESC', id: 'DESC' })
    .limit(limit + 1);
  if (search)
    query.andWhere("strpos(lower(concat_ws(E'\\n', id, sub, context, wid)), lower(:search)) > 0", { search });
  if (cursor) query.andWhere('(created_at, id) < (:...cursor)', { cursor });
  return pageOf(
    await query.getMany(),
    limit,
    (row) => [row.created_at.toISOString(), row.id],
    describeSession,
  );
}
