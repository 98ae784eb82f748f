import type { Command } from 'commander';
import { dataDirOption } from './options.ts';

export function down(program: Command): void {
  program
    .command('down')
    .description('stop a running `up`, and return once it has stopped')
    .addOption(dataDirOption())
    .action(async (flags: { dataDir?: string }) => {
      const { defaultDataDir } = await import('../stack/data-dir.ts');
      const { stopStack } = await import('../stack/background.ts');
      const { readStartSettings } = await import('../stack/start-settings.ts');
      const { dataDir = defaultDataDir() } = flags;
      console.log(
        (await stopStack(dataDir)) ? 'Callward has stopped.' : `Callward is not running in ${dataDir}.`,
      );
      if (readStartSettings(dataDir)) {
        console.log("An agent's next tool call starts it again. To end that, run: callward setup --undo");
      }
    });
}
