import type { Command } from 'commander';
import { dataDirOption } from './options.ts';

export function consoleLink(program: Command): void {
  program
    .command('console')
    .description('print a link that signs you in to the console, once and within 10 minutes')
    .addOption(dataDirOption())
    .action(async ({ dataDir }: { dataDir?: string }) => {
      const { locateCallward } = await import('../stack/locate.ts');
      const { signInLink } = await import('../stack/sign-in-link.ts');
      console.log(await signInLink(locateCallward(dataDir)));
    });
}
