import type { Command } from 'commander';

export function schema(program: Command): void {
  program
    .command('schema')
    .description("print the config file's JSON Schema, for editors")
    .action(async () => {
      const { configJsonSchema } = await import('#config');
      console.log(JSON.stringify(configJsonSchema(), null, 2));
    });
}
