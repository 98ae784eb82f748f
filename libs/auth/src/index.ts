export { type Issuer, issuerKeysSchema, issuerSchema, secureUrlSchema } from './issuers/schema.ts';
export { TrustedIssuers, Unverified, type Verified } from './issuers/trusted-issuers.ts';
export { hasClaims } from './issuers/claims.ts';
