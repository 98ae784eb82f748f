import { type Command, Option } from 'commander';
import { dataDirOption } from './options.ts';

interface Flags {
  dataDir?: string;
  connector?: string;
  session?: string;
  reason?: string;
  json?: true;
  list?: true;
}

export function halt(program: Command): void {
  withTarget(program.command('halt'))
    .description('block all calls in the workspace, to one connector, or from one session')
    .addOption(new Option('--list', 'only show what is halted').conflicts(['connector', 'session', 'reason']))
    .action((flags: Flags) => (flags.list ? list(flags) : set(true, flags)));
}

export function resume(program: Command): void {
  withTarget(program.command('resume'))
    .description('lift the halt of the workspace, of a connector or of a session')
    .action((flags: Flags) => set(false, flags));
}

function withTarget(command: Command): Command {
  return command
    .addOption(dataDirOption())
    .option('--connector <name>', 'only this connector')
    .addOption(new Option('--session <id>', 'only this session').conflicts('connector'))
    .option('--reason <text>', 'the reason to record in the audit trail')
    .option('--json', 'print JSON');
}

async function set(halted: boolean, { dataDir, connector, session, reason, json }: Flags): Promise<void> {
  const { locateCallward } = await import('../stack/locate.ts');
  const { setHalt } = await import('../operator/halts.ts');
  await setHalt(locateCallward(dataDir), { halted, connector, session_id: session, reason }, json);
}

async function list({ dataDir, json }: Flags): Promise<void> {
  const { locateCallward } = await import('../stack/locate.ts');
  const { printHalts } = await import('../operator/halts.ts');
  await printHalts(locateCallward(dataDir), json);
}
