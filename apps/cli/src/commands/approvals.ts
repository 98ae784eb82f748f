import { type Command, Option } from 'commander';
import { dataDirOption } from './options.ts';

interface Flags {
  dataDir?: string;
  json?: true;
  state: string;
  session?: string;
  reason?: string;
}

export function approvals(program: Command): void {
  const parent = program
    .command('approvals')
    .description('list, approve and reject calls that are waiting for approval');
  const define = (name: string, description: string, isDefault = false) =>
    parent
      .command(name, { isDefault })
      .description(description)
      .addOption(dataDirOption())
      .option('--json', 'print JSON Lines');

  define('list', 'list approvals, newest first (the default)', true)
    .addOption(
      new Option('--state <state>', 'only approvals in this state')
        .choices(['pending', 'approved', 'rejected', 'expired'])
        .default('pending'),
    )
    .option('--session <id>', 'only this session')
    .action(async ({ dataDir, json, state, session }: Flags) => {
      const { listApprovals } = await import('../operator/approvals.ts');
      await listApprovals(dataDir, { state, ...(session !== undefined && { session_id: session }) }, json);
    });

  for (const [decision, description] of [
    ['approve', 'let the held call through, once'],
    ['reject', 'refuse the held call'],
  ] as const) {
    define(`${decision} <id>`, description)
      .option('--reason <text>', 'why; the agent gets it with a rejection')
      .action(async (id: string, { dataDir, json, reason }: Flags) => {
        const { decideApproval } = await import('../operator/approvals.ts');
        await decideApproval(dataDir, id, { decision, reason }, json);
      });
  }
}
