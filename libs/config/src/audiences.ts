import type { Issuer } from '#auth';
import type { UnplacedFault } from './faults.ts';

interface Trusting {
  oidc?: Issuer[];
  attestation?: { issuers: Issuer[] };
  oauth?: { issuers: Issuer[] };
}

/** If two sections trusted the same tokens, an agent's could pass as an operator's. */
export function audienceProblems({ oidc, attestation, oauth }: Trusting): UnplacedFault[] {
  const sections = { oidc, attestation: attestation?.issuers, oauth: oauth?.issuers };
  const owners = new Map<string, string>();
  return Object.entries(sections).flatMap(([section, issuers = []]) =>
    issuers.flatMap(({ issuer, audience }) => {
      const pair = JSON.stringify([issuer, audience]);
      const owner = owners.get(pair) ?? section;
      owners.set(pair, owner);
      if (owner === section) return [];
      return [
        {
          path: [section],
          message: `trusts the same tokens as "${owner}"; give each an audience of its own`,
        },
      ];
    }),
  );
}
