import type { Command } from 'commander';
import { UsageError } from '../failure.ts';

export function migrate(program: Command): void {
  program
    .command('migrate')
    .description('wait for the database in CALLWARD_DATABASE_URL, migrate it, and exit')
    .action(async () => {
      const { secretsFromEnvironment } = await import('../stack/service-options.ts');
      const { databaseUrl } = secretsFromEnvironment();
      if (!databaseUrl) throw new UsageError('migrate needs CALLWARD_DATABASE_URL');
      const { grantRoles, openStore } = await import('#store');
      const store = await openStore(databaseUrl);
      const roles = await grantRoles(store).finally(() => store.destroy());
      if (roles.length > 0) console.log(`set the privileges of ${roles.join(', ')}`);
      console.log('the database is up to date');
    });
}
