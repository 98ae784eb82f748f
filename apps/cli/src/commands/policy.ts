import type { Command } from 'commander';
import type { BacktestFlags } from '../policy/backtest.ts';
import type { CheckFlags } from '../policy/check.ts';
import type { LearnFlags } from '../policy/learn.ts';
import type { TestFlags } from '../policy/test.ts';
import { dataDirOption, positiveInteger } from './options.ts';

const FILE = 'a config file, or a file that holds one policy';

export function policy(program: Command): void {
  const group = program
    .command('policy')
    .description('check, test and backtest policies, and learn a context');
  group
    .command('check')
    .description('find errors and likely mistakes in rules; needs no server')
    .argument('<file>', FILE)
    .option('--strict', 'fail on a warning too')
    .addOption(
      dataDirOption('the data folder of a running `callward up`, which says what tools the connectors have'),
    )
    .option('--json', 'print JSON')
    .action(async (file: string, flags: CheckFlags) =>
      (await import('../policy/check.ts')).check(file, flags),
    );
  group
    .command('test')
    .description('check that calls get the verdicts that you expect; needs no server')
    .argument('<files...>', 'YAML test files')
    .option('--config <file>', `${FILE}, in place of the one that a test file names`)
    .option('--junit <file>', 'also write a JUnit XML report')
    .option('--json', 'print JSON')
    .action(async (files: string[], flags: TestFlags) =>
      (await import('../policy/test.ts')).test(files, flags),
    );
  group
    .command('backtest')
    .description('replay recorded calls, and show which verdicts would change')
    .argument('<file>', FILE)
    .option('--policy <name>', "which of the file's policies (default: its only or its default one)")
    .option('--all', 'replay the calls of every context, and not only of those that use the policy now')
    .option('--since <time>', 'only calls from this time on (RFC 3339)')
    .option('--limit <number>', 'replay at most this many of the newest calls', positiveInteger)
    .addOption(dataDirOption())
    .option('--json', 'print JSON')
    .action(async (file: string, flags: BacktestFlags) =>
      (await import('../policy/backtest.ts')).backtest(file, flags),
    );
  group
    .command('learn')
    .description('print the narrowest context that allows what sessions did')
    .requiredOption('--session <ids...>', 'the sessions to learn from')
    .option('--name <name>', "the context's name", 'learnt')
    .addOption(dataDirOption())
    .option('--json', 'print JSON')
    .action(async (flags: LearnFlags) => (await import('../policy/learn.ts')).learn(flags));
}
