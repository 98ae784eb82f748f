import type { Command } from 'commander';
import type { Accepted, ConnectorView } from '#state';
import { dataDirOption } from './options.ts';

interface Flags {
  dataDir?: string;
  json?: true;
}

async function locate(dataDir?: string) {
  return (await import('../stack/locate.ts')).locateCallward(dataDir);
}

async function ask<Reply>({ dataDir }: Flags, path: string, method?: string, body?: object) {
  const { askControl } = await import('../operator/api.ts');
  return askControl<Reply>(await locate(dataDir), path, method, body);
}

async function print<Item>({ json }: Flags, items: Item[], linesOf: (item: Item) => string[]) {
  const { stringifyJson } = await import('#json');
  const { printable } = await import('../operator/terminal.ts');
  const lines = json ? items.map((item) => stringifyJson(item)) : items.flatMap(linesOf);
  for (const line of lines) console.log(printable(line));
}

export function connectors(program: Command): void {
  const group = program
    .command('connectors')
    .description('show connectors, accept changed tools, and sign in');
  group
    .command('list', { isDefault: true })
    .description('show the health of each connector, and how its tools have changed')
    .addOption(dataDirOption())
    .option('--json', 'print JSON Lines')
    .action(async (flags: Flags) => {
      const { connectorLines } = await import('../operator/connector-lines.ts');
      const { items } = await ask<{ items: ConnectorView[] }>(flags, '/connectors');
      await print(flags, items, connectorLines);
    });
  group
    .command('accept')
    .description('accept changed tool definitions, so that those tools can be called again')
    .argument('<connector>')
    .argument('[digests...]', 'the digests of the changes that you reviewed (default: all that are waiting)')
    .addOption(dataDirOption())
    .option('--json', 'print JSON Lines')
    .action(async (name: string, digests: string[], flags: Flags) => {
      const path = `/connectors/${encodeURIComponent(name)}/accept`;
      const { accepted } = await ask<Accepted>(flags, path, 'POST', digests.length > 0 ? { digests } : {});
      if (accepted.length === 0) console.error('No change was waiting.');
      await print(flags, accepted, ({ tool, digest }) => [`accepted  ${tool}  ${digest}`]);
    });
  group
    .command('login')
    .description('sign in to a connector in a browser, as the one user of this machine')
    .argument('<connector>')
    .addOption(dataDirOption())
    .action(async (name: string, { dataDir }: Flags) => {
      await (await import('../operator/grants.ts')).logIn(await locate(dataDir), name);
    });
  group
    .command('logout')
    .description("remove your grant for a connector, or another person's")
    .argument('<connector>')
    .argument('[person]', 'as `callward connectors grants` shows it (default: the user of this machine)')
    .addOption(dataDirOption())
    .action(async (name: string, person: string | undefined, { dataDir }: Flags) => {
      await (await import('../operator/grants.ts')).logOut(await locate(dataDir), name, person);
    });
  group
    .command('grants')
    .description('show who has signed in to which connector')
    .addOption(dataDirOption())
    .option('--json', 'print JSON Lines')
    .action(async (flags: Flags) => {
      const grants = await (await import('../operator/grants.ts')).listGrants(await locate(flags.dataDir));
      await print(flags, grants, ({ connector, person, name, granted_at }) => [
        [connector, person, granted_at, name].join('  '),
      ]);
    });
}
