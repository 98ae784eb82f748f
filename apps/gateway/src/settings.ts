import { configDigest, type Limits, loadConfig, START_LIMITS } from '#config';
import type { ServiceOptions } from '#runtime';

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
  readonly #reloaders: Reloader[] = [];

  constructor(private readonly options: ServiceOptions) {
    this.current = read(options);
    this.natsUrl = options.natsUrl;
    this.sandbox = options.sandbox;
    this.configDigest = configDigest(options.configFile);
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

function read({ configFile, payloadPublicKey }: ServiceOptions) {
  const config = loadConfig(configFile, SECTIONS);
  if (config.audit.payloads && !payloadPublicKey)
    throw new Error('audit.payloads needs CALLWARD_PAYLOAD_PUBLIC_KEY: `callward audit keygen` prints one.');
  return { ...config, payloadPublicKey: config.audit.payloads ? payloadPublicKey : undefined };
}
