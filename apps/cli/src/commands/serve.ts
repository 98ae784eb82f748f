import { Argument, Option, type Command } from 'commander';
import { UsageError } from '../failure.ts';
import type { SharedFlags } from '../serve/run-shared.ts';
import { definitionOf, serviceNames, services, type ServiceName } from '../stack/services.ts';
import {
  configOption,
  dataDirOption,
  defaultConfigFile,
  hostOption,
  metricsPortOption,
  portOption,
  secondsOption,
  workersOption,
} from './options.ts';

interface Flags {
  config?: string;
  dataDir?: string;
  host: string;
  port?: number;
  metricsPort?: number;
  workers?: number;
  drainDelay?: number;
  drainTimeout?: number;
  supervised?: true;
}

export function serve(program: Command): void {
  const ports = `${services.gateway.port} for gateway, ${services.control.port} for control`;
  program
    .command('serve')
    .description('run one service')
    .addArgument(new Argument('<service>', 'the service to run').choices(serviceNames))
    .addOption(configOption())
    .addOption(dataDirOption('join the stack that `callward up` runs there, and use its config file'))
    .addOption(hostOption())
    .addOption(portOption('--port', `the port to listen on (default: ${ports})`))
    .addOption(metricsPortOption('serve /metrics, /healthz and /readyz there'))
    .addOption(workersOption())
    .addOption(
      secondsOption(
        '--drain-delay',
        'after a stop signal, keep serving for this long while /readyz fails (default: 0)',
      ),
    )
    .addOption(
      secondsOption(
        '--drain-timeout',
        'after the drain delay, wait this long for requests in flight (default: 8)',
      ),
    )
    .addOption(new Option('--supervised').hideHelp())
    .addHelpText(
      'after',
      `
Environment, without --data-dir:
  CALLWARD_NATS_URL      every service
  CALLWARD_DATABASE_URL  every service but gateway and sequence-matcher
  CALLWARD_ADMIN_TOKEN   control
  CALLWARD_AUDIT_KEY     audit-writer; \`callward audit keygen\` prints it, and the keys for audit.payloads`,
    )
    .action(async (name: ServiceName, flags: Flags) => {
      const { logAs } = await import('../serve/json-logs.ts');
      logAs(name, flags.supervised);
      checkFlags(name, flags);
      const { runAlone, runSupervised } = await import('../serve/run-service.ts');
      if (flags.supervised) return runSupervised(name, flags);

      const { runningStack } = await import('../stack/record.ts');
      const { secretsFromEnvironment, optionsFor } = await import('../stack/service-options.ts');
      const stack = flags.dataDir === undefined ? undefined : runningStack(flags.dataDir);
      const configFile = flags.config ?? (stack ? stack.configFile : defaultConfigFile());
      const secrets = stack ?? secretsFromEnvironment();
      const { portsOf } = await import('../processes/ports.ts');
      const ownPorts = portsOf(stack?.gatewayUrl, stack?.controlUrl);
      return runAlone(
        name,
        optionsFor(name, secrets, {
          configFile,
          dataDir: flags.dataDir,
          ownPorts,
          host: flags.host,
          port: flags.port,
        }),
        flags,
      );
    });
  // How `up` starts the process that its services share.
  program
    .command('serve-shared', { hidden: true })
    .addOption(hostOption())
    .option('--metrics-ports <port...>')
    .action(async (flags: SharedFlags) => {
      (await import('../serve/json-logs.ts')).logAs(undefined, true);
      await (await import('../serve/run-shared.ts')).runShared(flags);
    });
}

function checkFlags(name: ServiceName, { workers, drainDelay, drainTimeout }: Flags): void {
  if (workers !== undefined && name !== 'gateway') throw new UsageError('only the gateway takes --workers');
  if ((drainDelay ?? drainTimeout) !== undefined && definitionOf(name).port === undefined)
    throw new UsageError(`${name} does not listen, so it has nothing to drain`);
}
