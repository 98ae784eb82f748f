import type { Command } from 'commander';
import { dataDirOption } from './options.ts';

export function reload(program: Command): void {
  program
    .command('reload')
    .description('have a running `up` read its config file again, and print what changed')
    .addOption(dataDirOption("the data folder of the running `up` (default: the user's state folder)"))
    .action(async ({ dataDir }: { dataDir?: string }) => {
      const { defaultDataDir } = await import('../stack/data-dir.ts');
      const { reloadStack } = await import('../stack/reload.ts');
      console.log((await reloadStack(dataDir ?? defaultDataDir())).join('\n'));
    });
}
