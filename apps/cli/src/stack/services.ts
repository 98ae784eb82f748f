export type Secret =
  | 'natsUrl'
  | 'databaseUrl'
  | 'adminToken'
  | 'auditKey'
  | 'auditPublicKeys'
  | 'payloadKey'
  | 'payloadPublicKey'
  | 'grantKey';

export interface ServiceDefinition {
  /** It is given these and no others. */
  secrets: Secret[];
  /** And these, where they are set. */
  optional?: Secret[];
  /** For Node itself. */
  nodeFlags?: string[];
  /** Its usual port, if it listens. */
  port?: number;
  /** Starts only once `control` has put the config in force, so that it never acts on the last run's policy. */
  afterControl?: true;
  /** Starts once the others are ready, and is not waited for: what it must see waits for it in a store. */
  late?: true;
  /** Stops before the others, which still have its last events to take care of. */
  stopsFirst?: true;
}

export const services = {
  control: { secrets: ['natsUrl', 'databaseUrl', 'adminToken'], optional: ['payloadKey'], port: 8090 },
  sessions: { secrets: ['natsUrl', 'databaseUrl'] },
  gateway: {
    // With more room for young objects, fewer collections catch a call in flight.
    nodeFlags: ['--min-semi-space-size=32', '--max-semi-space-size=32'],
    secrets: ['natsUrl'],
    optional: ['payloadPublicKey', 'grantKey'],
    port: 8089,
    afterControl: true,
    stopsFirst: true,
  },
  'audit-writer': {
    secrets: ['natsUrl', 'databaseUrl', 'auditKey'],
    optional: ['auditPublicKeys'],
    afterControl: true,
  },
  'sequence-matcher': { secrets: ['natsUrl'], late: true },
  'follow-up': { secrets: ['natsUrl', 'databaseUrl'], late: true },
} satisfies Record<string, ServiceDefinition>;

export type ServiceName = keyof typeof services;

export const serviceNames = Object.keys(services) as ServiceName[];

export const definitionOf = (name: ServiceName): ServiceDefinition => services[name];

/** They share a process under `up`. The gateway reads what agents send, so it is kept apart from their secrets. */
export const sharingServices = serviceNames.filter((name) => name !== 'gateway');
