export { type Issuer, issuerSchema, secureUrlSchema } from './schema.ts';
export { TrustedIssuers, Unverified, type Verified } from './trusted-issuers.ts';
