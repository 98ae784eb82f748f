/** How a service that listens stops. */
export interface Drain {
  /** It goes on serving for this long while `/readyz` fails, so that a load balancer can notice. */
  delayMs: number;
  /** Requests in flight then get this long to finish. */
  timeoutMs: number;
}

export const DEFAULT_DRAIN: Drain = { delayMs: 0, timeoutMs: 8000 };

/** What `callward serve` hands to a service. Each one gets only the addresses and secrets that it uses. */
export interface ServiceOptions {
  configFile?: string;
  /** Of the `up` that it belongs to, if any. */
  dataDir?: string;
  /** The ports of that `up`'s services and embedded stores. Agents are kept from them. */
  ownPorts?: number[];
  host: string;
  /** 0 picks a free one. Only the gateway and `control` listen. */
  port?: number;
  /** For a worker that shares its port: no connection comes to it before it can serve. */
  listenWhenReady?: boolean;
  drain?: Drain;
  /** With its user and password, if it needs them: `nats://user:password@host:4222`. */
  natsUrl: string;
  databaseUrl?: string;
  adminToken?: string;
  /** Signs the audit trail's checkpoints. */
  auditKey?: string;
  /** The public halves of the keys that signed before it, between commas. */
  auditPublicKeys?: string;
  /** Opens kept payloads. Earlier keys may follow it, between commas. */
  payloadKey?: string;
  /** Encrypts payloads, and opens none. */
  payloadPublicKey?: string;
  /** Seals the tokens that people have granted. Earlier keys may follow it, between commas. */
  grantKey?: string;
  /** For the gateway. It is added in the service's own process. */
  sandbox?: SandboxSetting;
}

export interface SandboxProgram {
  file: string;
  env: NodeJS.ProcessEnv;
}

export interface SandboxSetting {
  /** The files and folders that no stdio server may see. */
  hidden: string[];
  /** Rejects with how to install the program. */
  find(command: 'bwrap' | 'socat'): Promise<SandboxProgram>;
}

export interface RunningService {
  /** Where it listens. */
  url?: string;
  /** What keeps it from serving, if anything does. `/readyz` says it to anyone. */
  notReadyReason(this: void): string | undefined | Promise<string | undefined>;
  /** Reads the config file again. On a fault it rejects, and what is in force stays. */
  reload?(): Promise<void>;
  /** Finishes the current work, then closes every connection. */
  stop(): Promise<void>;
}

/** The one export of each app's `main.ts`, named `start`. */
export type StartService = (options: ServiceOptions) => Promise<RunningService>;
