import { type Command, Option } from 'commander';
import type { AuditEvent } from '#events';
import { dataDirOption, positiveInteger } from './options.ts';

/** Each flag, and the filter of the API that it sets. */
const FILTERS = {
  session: 'session_id',
  call: 'call_id',
  sub: 'sub',
  type: 'type',
  tool: 'tool_name',
  verdict: 'verdict',
  flag: 'flag',
  since: 'since',
  until: 'until',
} as const;

type Flags = Partial<Record<keyof typeof FILTERS, string>> & {
  dataDir?: string;
  limit: number;
  json?: true;
  follow?: true;
};

export function events(program: Command): void {
  program
    .command('events')
    .description('show the audit trail, newest first')
    .addOption(dataDirOption())
    .option('--session <id>', 'only this session, or those that match a glob')
    .option('--call <id>', 'only this call')
    .option('--sub <subject>', 'only the sessions of this subject, or of those that match a glob')
    .option('--type <type>', 'only this event type, such as PolicyViolationBlocked')
    .option('--tool <name>', 'only this tool, such as fs.read_text_file, fs__read_text_file or "fs.*"')
    .option('--verdict <verdict>', 'only this verdict, such as deny')
    .option('--flag <rule>', 'only calls that this flag rule matched: its id, its label or a glob')
    .option('--since <time>', 'from this time on: an age such as 10m, or an RFC 3339 time')
    .option('--until <time>', 'up to this time')
    .option('--limit <number>', 'show at most this many events', positiveInteger, 50)
    .addOption(
      new Option('--follow', 'print events as they are stored, from now or from --since').conflicts('limit'),
    )
    .option('--json', 'print JSON Lines')
    .action(async (flags: Flags) => {
      const { locateCallward } = await import('../stack/locate.ts');
      const { readEvents } = await import('../operator/api.ts');
      const { eventLine, printable } = await import('../operator/terminal.ts');
      const filters: Record<string, string> = {};
      for (const [flag, filter] of Object.entries(FILTERS)) {
        const value = flags[flag as keyof typeof FILTERS];
        if (value !== undefined) filters[filter] = value;
      }
      const control = locateCallward(flags.dataDir);
      const print = (event: AuditEvent) =>
        console.log(flags.json ? printable(JSON.stringify(event)) : eventLine(event));
      if (flags.follow) await (await import('../operator/follow.ts')).followEvents(control, filters, print);
      else for await (const event of readEvents(control, filters, flags.limit)) print(event);
    });
}
