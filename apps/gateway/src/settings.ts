import { type Config, configDigest, loadConfig } from '#config';
import type { ServiceOptions } from '#runtime';

/** The gateway's part of the config file. It never expands the other sections, so needs none of their secrets. */
export class GatewaySettings {
  readonly connectors: Config['connectors'];
  readonly localTools: Config['local_tools'];
  readonly providers: Config['providers'];
  readonly judges: Config['judges'];
  readonly middleware: Config['middleware'];
  readonly skills: Config['skills'];
  readonly approvals: Config['approvals'];
  readonly mcp: Config['mcp'];
  readonly attestation: Config['attestation'];
  readonly oauth: Config['oauth'];
  readonly limits: Config['limits'];
  readonly natsUrl: string;
  readonly dnsServers = process.env['CALLWARD_DNS_SERVERS']?.split(',').filter(Boolean) ?? [];
  /** Of the file's contexts and policies, if it has any. */
  readonly configDigest: string | undefined;

  /** What encrypts payloads, if they are kept. */
  readonly payloadPublicKey: string | undefined;

  constructor({ configFile: file, payloadPublicKey, natsUrl }: ServiceOptions) {
    this.natsUrl = natsUrl;
    const config = loadConfig(file, [
      'connectors',
      'local_tools',
      'providers',
      'judges',
      'middleware',
      'skills',
      'attestation',
      'oauth',
      'mcp',
      'audit',
      'limits',
      'approvals',
    ]);
    this.connectors = config.connectors;
    this.localTools = config.local_tools;
    this.providers = config.providers;
    this.judges = config.judges;
    this.middleware = config.middleware;
    this.skills = config.skills;
    this.approvals = config.approvals;
    this.mcp = config.mcp;
    this.attestation = config.attestation;
    this.oauth = config.oauth;
    this.limits = config.limits;
    this.configDigest = configDigest(file);
    this.payloadPublicKey = config.audit.payloads ? payloadPublicKey : undefined;
    if (config.audit.payloads && !payloadPublicKey)
      throw new Error(
        'audit.payloads needs CALLWARD_PAYLOAD_PUBLIC_KEY: `callward audit keygen` prints one.',
      );
  }
}
