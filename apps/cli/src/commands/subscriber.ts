import type { Command } from 'commander';
import { dataDirOption } from './options.ts';

export function subscriber(program: Command): void {
  program
    .command('subscriber')
    .description("print a NATS credential that can read one workspace's public subjects and nothing else")
    .requiredOption('--workspace <name>', 'the workspace')
    .option('--rotate', 'make a new password, and revoke the old one')
    .addOption(dataDirOption())
    .option('--json', 'print JSON')
    .action(async (flags: { workspace: string; rotate?: true; dataDir?: string; json?: true }) => {
      const { grantSubscriber } = await import('../subscriber/grant.ts');
      const granted = await grantSubscriber(flags);
      const lines = Object.entries(granted).map(([name, value]) => `${name.padEnd(10)}${value}`);
      console.log(flags.json ? JSON.stringify(granted) : lines.join('\n'));
    });
}
