import { type Command, Option } from 'commander';
import { dataDirOption } from './options.ts';

interface Flags {
  yes?: true;
  start: boolean;
  undo?: true;
  managed?: true;
  dataDir?: string;
}

export function setup(program: Command): void {
  program
    .command('setup')
    .description('protect the coding agents on this machine: add the hook, and import their MCP servers')
    .option('-y, --yes', 'apply the changes without asking')
    .option('--no-start', "leave starting Callward to an agent's first tool call")
    .option('--undo', "reverse this command's edits, and stop Callward")
    .addOption(
      new Option('--managed', "print the administrator's settings that make the hook compulsory").conflicts(
        'undo',
      ),
    )
    .addOption(dataDirOption("where the config, data and keys are kept (default: the user's state folder)"))
    .action(async (flags: Flags) => {
      if (flags.managed) {
        const { managedSettings } = await import('../setup/managed.ts');
        return console.log(managedSettings(flags.dataDir));
      }
      const { defaultDataDir } = await import('../stack/data-dir.ts');
      const run = flags.undo
        ? (await import('../setup/undo.ts')).undoSetup
        : (await import('../setup/setup.ts')).setUp;
      await run({ ...flags, dataDir: flags.dataDir ?? defaultDataDir() });
    });
}
