import type { Command } from 'commander';
import { say } from '../failure.ts';
import { services } from '../stack/services.ts';
import {
  configOption,
  dataDirOption,
  defaultConfigFile,
  hostOption,
  metricsPortOption,
  portOption,
  workersOption,
} from './options.ts';

interface Flags {
  config?: string;
  dataDir?: string;
  host: string;
  port: number;
  controlPort: number;
  metricsPort?: number;
  workers?: number;
  detach?: true;
  separateProcesses?: true;
}

export function up(program: Command): void {
  program
    .command('up')
    .description('run every service, with its own Postgres and NATS')
    .addOption(configOption())
    .addOption(dataDirOption("where data and keys are kept (default: the user's state folder)"))
    .addOption(hostOption())
    .addOption(portOption('--port', "the gateway's port").default(services.gateway.port))
    .addOption(portOption('--control-port', "the operator API's port").default(services.control.port))
    .addOption(metricsPortOption('the first of six ports in a row, one for the metrics of each service'))
    .addOption(workersOption())
    .option('-d, --detach', 'run in the background, and return once it is ready')
    .option(
      '--separate-processes',
      'give each service its own process (default: all but the gateway share one)',
    )
    .addHelpText(
      'after',
      `
Environment:
  CALLWARD_DATABASE_URL  use this Postgres instead of starting one
  CALLWARD_NATS_URL      use this NATS instead of starting one
  CALLWARD_ADMIN_TOKEN   the first admin key (default: made once, kept in the data folder)`,
    )
    .action(async ({ config, detach, ...given }: Flags, command: Command) => {
      const { defaultDataDir } = await import('../stack/data-dir.ts');
      const { readStartSettings } = await import('../stack/start-settings.ts');
      const flags = { ...given, dataDir: given.dataDir ?? defaultDataDir() };
      // After `setup`, the agents' hooks depend on this data folder running with its config.
      const recorded = readStartSettings(flags.dataDir);
      const configFile = config ?? recorded?.configFile ?? defaultConfigFile();
      if (recorded && configFile === recorded.configFile) {
        if (!config) say(`using ${configFile}, which \`callward setup\` wrote. For another, pass --config`);
        for (const [name, value] of Object.entries(recorded.env)) process.env[name] ??= value;
        for (const port of ['port', 'controlPort'] as const) {
          if (command.getOptionValueSource(port) === 'default') flags[port] = recorded[port];
        }
      }
      if (detach) {
        const { runDetached } = await import('../stack/detached.ts');
        return runDetached({ ...flags, configFile });
      }
      const { runInForeground } = await import('../stack/foreground.ts');
      await runInForeground({ ...flags, configFile });
    });
}
