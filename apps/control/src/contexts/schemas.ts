import { z } from 'zod';
import { contextSchema, nameSchema } from '#policy';
import { pageQuery } from '#store';
import { sourceFileSchema } from '../policies/schemas.ts';

export const listContextsSchema = z.strictObject(pageQuery(z.tuple([nameSchema])));

export const contextReplySchema = contextSchema.safeExtend({ id: nameSchema, source_file: sourceFileSchema });

export const replaceContextSchema = contextSchema
  .safeExtend({
    id: nameSchema.optional(),
    source_file: sourceFileSchema.optional(),
    replaces: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('The context as you read it. If it has changed since, the reply is 409'),
  })
  .refine(({ id, name }) => id === undefined || id === name, {
    path: ['name'],
    error: 'is the id of a context, and cannot change',
  });

export type ListContexts = z.output<typeof listContextsSchema>;
export type ReplaceContext = z.output<typeof replaceContextSchema>;
