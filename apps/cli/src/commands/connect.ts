import type { Command } from 'commander';
import type { ConnectFlags } from '../connect/find-sessions.ts';
import { dataDirOption } from './options.ts';

export function connect(program: Command): void {
  program
    .command('connect')
    .description('run a stdio MCP server that signs each call and sends it to the gateway')
    .addOption(dataDirOption())
    .option(
      '--connector <name>',
      'serve this connector alone, with its own tool names, resources and prompts',
    )
    .option(
      '--context <name>',
      "the session's context (default: the only one in the config's connect section)",
    )
    .option(
      '--sub <subject>',
      'who the session acts for (default: your user name, or with a launcher key of your own, its name)',
    )
    .addHelpText(
      'after',
      `
Environment, to use a session that is already open:
  CALLWARD_GATEWAY_URL, CALLWARD_SECURITY_TOKEN, and CALLWARD_PRIVATE_KEY or CALLWARD_PRIVATE_KEY_FILE

Environment, to open sessions on a Callward that runs elsewhere:
  CALLWARD_GATEWAY_URL, and CALLWARD_TOKEN holding a launcher key`,
    )
    .action(async (flags: ConnectFlags) => {
      const { serveStdio } = await import('../connect/stdio.ts');
      await serveStdio(flags);
    });
}
