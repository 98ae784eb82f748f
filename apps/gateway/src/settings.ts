import { configDigest, type Limits, loadConfig, START_LIMITS } from '#config';
import { type ServiceOptions, tlsOptions } from '#runtime';

const SECTIONS = [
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
] as const;

export type GatewayConfig = ReturnType<typeof read>;

/** Does all that can fail, and returns the function that switches to the new config. */
type Reloader = (next: GatewayConfig) => (() => void) | Promise<() => void>;

/** The gateway's part of the config file. It never expands the other sections, so needs none of their secrets. */
export class GatewaySettings {
  /** Look again for each request: a reload replaces it. */
  current: GatewayConfig;
  readonly natsUrl: string;
  readonly sandbox: ServiceOptions['sandbox'];
  /** Of the contexts and policies that the file had at the start, if any. */
  readonly configDigest: string | undefined;
  readonly grantKey: string | undefined;
  /** The gateway's address, if it belongs to an `up` that only this machine can reach. */
  readonly localUrl: string | undefined;
  readonly #reloaders: Reloader[] = [];

  constructor(private readonly options: ServiceOptions) {
    this.current = read(options);
    this.natsUrl = options.natsUrl;
    this.sandbox = options.sandbox;
    this.grantKey = options.grantKey;
    this.localUrl = localUrlOf(options);
    this.configDigest = configDigest(options.configFile);
  }

  /** Whether it serves one local user, and no issuer says who people are. */
  get isLaptop(): boolean {
    return this.localUrl !== undefined && !this.current.oauth;
  }

  get limits(): Limits {
    return this.current.limits;
  }

  /** For a part that builds something from the config. */
  onReload(reloader: Reloader): void {
    this.#reloaders.push(reloader);
  }

  /** Every part switches in the same turn of the event loop, or none does. */
  async reload(): Promise<void> {
    const next = read(this.options);
    for (const key of START_LIMITS) next.limits[key] = this.limits[key];
    const switches = await Promise.all(this.#reloaders.map(async (reloader) => reloader(next)));
    for (const apply of switches) apply();
    this.current = next;
  }
}

function localUrlOf({ host, dataDir, ownPorts: [port] = [] }: ServiceOptions): string | undefined {
  if (dataDir === undefined || !/^(localhost|127(\.\d+){3}|::1)$/.test(host)) return undefined;
  return `${tlsOptions() ? 'https' : 'http'}://${host === '::1' ? '[::1]' : host}:${port}`;
}

function read({ configFile, payloadPublicKey, grantKey }: ServiceOptions) {
  const config = loadConfig(configFile, SECTIONS);
  if (config.audit.payloads && !payloadPublicKey)
    throw new Error('audit.payloads needs CALLWARD_PAYLOAD_PUBLIC_KEY: `callward audit keygen` prints one.');
  const keepsGrants = Object.values(config.connectors).some(
    ({ server }) => server.type === 'http' && server.oauth?.grant === 'authorization_code',
  );
  if (keepsGrants && !grantKey)
    throw new Error(
      'The grant authorization_code needs CALLWARD_GRANT_KEY: `openssl rand -hex 32` prints one.',
    );
  return { ...config, payloadPublicKey: config.audit.payloads ? payloadPublicKey : undefined };
}
