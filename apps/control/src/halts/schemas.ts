import { z } from 'zod';
import { nameSchema } from '#policy';
import { pageQuery, textSchema } from '#store';
import { pageSchema } from '../access/route.ts';

export const setHaltSchema = z
  .strictObject({
    halted: z.boolean(),
    connector: nameSchema.optional(),
    session_id: nameSchema.optional(),
    reason: textSchema.optional(),
  })
  .refine(({ connector, session_id }) => connector === undefined || session_id === undefined, {
    path: ['session_id'],
    error: 'give connector or session_id, not both',
  });

export const listHaltsSchema = z.strictObject(pageQuery(z.tuple([z.string().regex(/^[\w.-]+$/)])));

export const haltsSchema = pageSchema(
  z.object({ id: z.string(), ...setHaltSchema.shape, actor: z.string(), since: z.iso.datetime() }),
).extend({ halted: z.boolean().describe('Whether the whole workspace is halted') });

export type SetHalt = z.output<typeof setHaltSchema>;
export type ListHalts = z.output<typeof listHaltsSchema>;
