import { Command, CommanderError } from 'commander';
import { commands } from './commands/index.ts';
import { reportFailure } from './failure.ts';
import { version } from './installation.ts';

const program = new Command('callward')
  .description('A security gateway between AI agents and their tools')
  .version(version)
  .exitOverride();
for (const define of commands) define(program);

try {
  await program.parseAsync();
} catch (error) {
  // Commander has already printed the help or its complaint.
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = reportFailure(error);
}
