import { z } from 'zod';
import { grantSchema } from '#config';

export const meSchema = z.object({ name: z.string(), workspace: z.string(), role: grantSchema.shape.role });
export const codeSchema = z.strictObject({ code: z.string().max(128) });
export const linkSchema = codeSchema.extend({ expires_at: z.iso.datetime() });
export const tokenSchema = z.object({ token: z.string(), expires_at: z.iso.datetime() });

export const providerSchema = z.object({
  issuer: z.string(),
  client_id: z.string(),
  scope: z.string(),
  parameters: z.record(z.string(), z.string()),
  token: z.enum(['id_token', 'access_token']).describe("Which of the issuer's tokens this API takes"),
});
