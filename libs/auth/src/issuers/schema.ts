import { resolve } from 'node:path';
import { z } from 'zod';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

/** Whoever can change keys on their way here can sign as the issuer. */
export const secureUrlSchema = z.string().refine((text) => {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  if (username || password) return false;
  return protocol === 'https:' || (protocol === 'http:' && LOOPBACK.test(hostname));
}, 'must be an https URL without a password (http only on loopback)');

/** An issuer, and where its keys are. `jwks_file` is relative to `folder`. */
export function issuerKeysSchema(folder = '.') {
  return z
    .strictObject({
      issuer: z.string().min(1).max(256).describe("Must equal the token's `iss`"),
      jwks_uri: secureUrlSchema
        .optional()
        .describe('Where its keys are. Without it, they are found by OpenID Connect or RFC 8414 discovery'),
      jwks_file: z
        .string()
        .min(1)
        .transform((file) => resolve(folder, file))
        .optional()
        .describe('A JWKS file instead, relative to the config file'),
    })
    .refine(({ jwks_uri, jwks_file }) => !(jwks_uri && jwks_file), {
      path: ['jwks_file'],
      error: 'give jwks_uri or jwks_file, not both',
    })
    .refine(
      ({ issuer, jwks_uri, jwks_file }) => jwks_uri ?? jwks_file ?? secureUrlSchema.safeParse(issuer).success,
      {
        path: ['issuer'],
        error:
          'must be an https URL (http only on loopback), unless jwks_uri or jwks_file says where its keys are',
      },
    );
}

/** A trusted issuer in the config file. Extend it with `safeExtend`. */
export function issuerSchema(folder?: string) {
  return issuerKeysSchema(folder).safeExtend({
    audience: z.string().min(1).describe("Must be in the token's `aud`"),
  });
}

export type Issuer = z.output<ReturnType<typeof issuerSchema>>;
