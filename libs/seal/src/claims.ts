import { z } from 'zod';

export const TOKEN_ISSUER = 'callward';
export const TOKEN_AUDIENCE = 'callward-gateway';
export const TOKEN_ALGORITHMS = ['EdDSA', 'RS256'] as const;
export const TOKEN_LIFE_SECONDS = 3600;

/** The claims of a security token. `exec_id` is its session, `scp` the context, `tenant_id` the workspace. */
export const claimsSchema = z.object({
  iss: z.literal(TOKEN_ISSUER),
  aud: z.literal(TOKEN_AUDIENCE),
  sub: z.string(),
  scp: z.string(),
  wid: z.string(),
  exec_id: z.string(),
  tenant_id: z.string(),
  jti: z.string(),
  iat: z.number(),
  exp: z.number(),
});

export type Claims = z.infer<typeof claimsSchema>;
