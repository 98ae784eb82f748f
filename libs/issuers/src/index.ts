export { type Issuer, issuerKeysSchema, issuerSchema, secureUrlSchema } from './schema.ts';
export { TrustedIssuers, Unverified, type Verified } from './trusted-issuers.ts';
