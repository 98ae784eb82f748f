import type { Command } from 'commander';
import { dataDirOption } from './options.ts';

export function status(program: Command): void {
  program
    .command('status')
    .description('show whether Callward is running, and which coding agents it protects')
    .addOption(dataDirOption())
    .action(async ({ dataDir }: { dataDir?: string }) => {
      const { defaultDataDir } = await import('../stack/data-dir.ts');
      const { printStatus } = await import('../setup/status.ts');
      await printStatus(dataDir ?? defaultDataDir());
    });
}
