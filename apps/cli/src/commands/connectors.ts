import type { Command } from 'commander';
import type { Accepted, ConnectorView } from '#state';
import { dataDirOption } from './options.ts';

interface Flags {
  dataDir?: string;
  json?: true;
}

async function ask<Reply>({ dataDir }: Flags, path: string, method?: string, body?: object) {
  const { locateCallward } = await import('../stack/locate.ts');
  const { askControl } = await import('../operator/api.ts');
  return askControl<Reply>(locateCallward(dataDir), path, method, body);
}

async function print<Item>({ json }: Flags, items: Item[], linesOf: (item: Item) => string[]) {
  const { stringifyJson } = await import('#json');
  const { printable } = await import('../operator/terminal.ts');
  const lines = json ? items.map((item) => stringifyJson(item)) : items.flatMap(linesOf);
  for (const line of lines) console.log(printable(line));
}

export function connectors(program: Command): void {
  const group = program.command('connectors').description('show connectors, and accept changed tools');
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
}
