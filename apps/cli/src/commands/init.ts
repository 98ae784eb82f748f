import { resolve } from 'node:path';
import type { Command } from 'commander';
import { dataDirOption } from './options.ts';

export function init(program: Command): void {
  program
    .command('init')
    .description('write a first callward.yaml, and print the entry for your MCP client')
    .option('--from <file>', "import the servers in an MCP client's settings, such as mcp.json", (file) =>
      resolve(file),
    )
    .addOption(dataDirOption('the data folder that you will give to `callward up`'))
    .action(async (flags: { from?: string; dataDir?: string }) => {
      const { writeFirstConfig } = await import('../init/init.ts');
      writeFirstConfig(flags);
    });
}
