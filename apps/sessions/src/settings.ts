import { loadConfig } from '#config';
import { TrustedIssuers } from '#issuers';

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
  const { tokens, attestation } = loadConfig(file, ['tokens', 'attestation']);
  return { tokens, attestation, workloads: new TrustedIssuers(attestation.issuers) };
}
