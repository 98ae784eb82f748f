import { z } from 'zod';
import { grantSchema } from '#config';
import { nameSchema } from '#policy';
import { pageQuery } from '#store';

export const listKeysSchema = z.strictObject(pageQuery(z.tuple([nameSchema, z.uuid()])));
export const createKeySchema = grantSchema.safeExtend({ name: nameSchema });
export const keyIdSchema = z.uuid();

export const keySchema = z.object({
  id: keyIdSchema,
  ...createKeySchema.shape,
  created_at: z.iso.datetime(),
});
export const newKeySchema = keySchema.extend({ token: z.string().describe('Shown this once') });

export type ListKeys = z.output<typeof listKeysSchema>;
export type CreateKey = z.output<typeof createKeySchema>;
