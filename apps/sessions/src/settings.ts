import { TrustedIssuers } from '#auth';
import { loadConfig } from '#config';

/** The sections of the config file that this service reads. Look again for each request: SIGHUP replaces them. */
export class SessionsSettings {
  current;

  constructor(private readonly file: string | undefined) {
    this.current = read(file);
  }

  reload(): void {
    this.current = read(this.file);
  }
}

function read(file: string | undefined) {
  // `oauth` is read only to be checked against the other sections that trust issuers.
  const { tokens, attestation, oidc } = loadConfig(file, ['tokens', 'attestation', 'oidc', 'oauth']);
  return { tokens, attestation, oidc, workloads: new TrustedIssuers(attestation.issuers) };
}
