import type { Command } from 'commander';
import type { ExplainFlags } from '../operator/explain.ts';
import { dataDirOption } from './options.ts';

export function explain(program: Command): void {
  program
    .command('explain')
    .description('show why a call was refused, and the narrowest exception that would let it through')
    .argument('[call...]', 'a call id, or the text of a refusal (default: standard input)')
    .option('--args <json>', "the call's arguments, or the result that was withheld")
    .option('--cwd <folder>', 'the absolute path of the folder that the call ran in')
    .addOption(dataDirOption())
    .option('--json', 'print JSON')
    .action(async (words: string[], flags: ExplainFlags) =>
      (await import('../operator/explain.ts')).explain(words, flags),
    );
}
