import { type DataSource, IsNull, MoreThan } from 'typeorm';
import { z } from 'zod';
import { nameSchema } from '#policy';
import { pageOf, pageQuery } from '../page.ts';
import { SessionRow } from '../entities/session.ts';
import { timeSchema } from '../text.ts';
import { describeSession } from './describe.ts';

export const listSessionsSchema = z.strictObject(pageQuery(z.tuple([timeSchema, nameSchema])));
export type ListSessions = z.infer<typeof listSessionsSchema>;

/** Newest first. */
export async function listLiveSessions(
  store: DataSource,
  where: { workspace: string; opened_by?: string },
  { limit, cursor }: ListSessions,
) {
  const query = store
    .createQueryBuilder(SessionRow, 'session')
    .where({ ...where, revoked_at: IsNull(), expires_at: MoreThan(new Date()) })
    .orderBy({ created_at: 'DESC', id: 'DESC' })
    .limit(limit + 1);
  if (cursor) query.andWhere('(created_at, id) < (:...cursor)', { cursor });
  return pageOf(
    await query.getMany(),
    limit,
    (row) => [row.created_at.toISOString(), row.id],
    describeSession,
  );
}
