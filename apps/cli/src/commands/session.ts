import { type Command, InvalidArgumentError } from 'commander';
import type { CreateFlags, Flags } from '../sessions/actions.ts';
import { dataDirOption } from './options.ts';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

function seconds(text: string): number {
  const [, count, unit = ''] = /^([1-9]\d{0,6})([smhd])$/.exec(text) ?? [];
  const each = UNIT_SECONDS[unit];
  if (each) return Number(count) * each;
  throw new InvalidArgumentError('Write a time such as 90s, 15m, 8h or 30d.');
}

const actions = () => import('../sessions/actions.ts');

export function session(program: Command): void {
  const group = program.command('session').description("open, list and revoke agents' sessions");
  group
    .command('create')
    .description('open a session and print its variables, or run a command in it and revoke it at exit')
    .usage('--context <name> [options] [-- command...]')
    .argument('[command...]', 'the command that starts the agent, after --')
    .requiredOption('--context <name>', 'the security context')
    .option('--bearer', 'issue a bearer token, for an agent that cannot sign')
    .option(
      '--expires-in <time>',
      'how long the session lasts, such as 8h (default: 1h; at most 24h, or 90d with --bearer)',
      seconds,
    )
    .option('--id <id>', 'the id of the session (default: a UUID)')
    .option('--sub <subject>', 'who the agent acts for (default: the name of your key)')
    .option('--wid <workload>', 'the id of the workload that the agent runs in')
    .option(
      '--allow <glob>',
      'limit the session to the tools that match; may be repeated',
      (glob: string, all?: string[]) => [...(all ?? []), glob],
    )
    .addOption(dataDirOption())
    .option('--json', 'print JSON')
    .action(async (command: string[], flags: CreateFlags) => (await actions()).create(command, flags));
  group
    .command('list')
    .description('show the live sessions, newest first')
    .addOption(dataDirOption())
    .option('--json', 'print JSON Lines')
    .action(async (flags: Flags) => (await actions()).list(flags));
  group
    .command('revoke')
    .description('end a session; when this returns, every gateway refuses it')
    .argument('<id>')
    .addOption(dataDirOption())
    .option('--json', 'print JSON')
    .action(async (id: string, flags: Flags) => (await actions()).revoke(id, flags));
}
