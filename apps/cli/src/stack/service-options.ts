import type { ServiceOptions } from '#service';
import { UsageError } from '../failure.ts';
import { definitionOf, type Secret, type ServiceName } from './services.ts';

export type Secrets = Partial<Record<Secret, string>>;

const variables: Record<Secret, string> = {
  natsUrl: 'CALLWARD_NATS_URL',
  databaseUrl: 'CALLWARD_DATABASE_URL',
  adminToken: 'CALLWARD_ADMIN_TOKEN',
};

const read = (secret: Secret) => process.env[variables[secret]] || undefined;

function readUrl(secret: Secret, schemes: string[]): string | undefined {
  const url = read(secret);
  if (url === undefined || schemes.some((scheme) => url.startsWith(scheme))) return url;
  throw new UsageError(`${variables[secret]} must start with ${schemes.join(' or ')}`);
}

export function secretsFromEnvironment(): Secrets {
  return {
    natsUrl: readUrl('natsUrl', ['nats://', 'tls://']),
    databaseUrl: readUrl('databaseUrl', ['postgres://', 'postgresql://']),
    adminToken: read('adminToken'),
  };
}

/** The environment for a child that is handed its own secrets and must not inherit the others'. */
export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const hidden = [...Object.values(variables), 'CALLWARD_TOKEN'];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.includes(name)));
}

/** Picks out what this service may have. */
export function optionsFor(
  name: ServiceName,
  secrets: Secrets,
  { configFile, host, port }: Pick<ServiceOptions, 'configFile' | 'host' | 'port'>,
): ServiceOptions {
  const definition = definitionOf(name);
  if (port !== undefined && definition.port === undefined) {
    throw new UsageError(`${name} does not listen, so it takes no --port`);
  }
  const required = (secret: Secret) => {
    const value = secrets[secret];
    if (value !== undefined) return value;
    throw new UsageError(
      `${name} needs ${variables[secret]}, or --data-dir to join a running \`callward up\``,
    );
  };
  const options: ServiceOptions = {
    configFile,
    host,
    port: port ?? definition.port,
    natsUrl: required('natsUrl'),
  };
  for (const secret of definition.secrets) options[secret] = required(secret);
  return options;
}
