import type { Command } from 'commander';

export function demo(program: Command): void {
  program
    .command('demo')
    .description('watch an agent make allowed, cleaned and refused calls to a real MCP server')
    .option('--json', 'print JSON Lines')
    .action(async ({ json }: { json?: true }) => {
      const { runDemo } = await import('../demo/run.ts');
      await runDemo(json ?? false);
    });
}
