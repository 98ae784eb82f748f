import { join } from 'node:path';
import { isMap, isSeq, parseDocument } from 'yaml';
import { UsageError } from '../failure.ts';
import type { Imported } from '../init/import-server.ts';
import { starterConfig } from '../init/starter-config.ts';

export const configFileIn = (dataDir: string) => join(dataDir, 'callward.yaml');

export function connectorNames(text = ''): Set<string> {
  const connectors = parseDocument(text).get('connectors');
  return new Set(isMap(connectors) ? connectors.items.map(({ key }) => String(key)) : []);
}

/** The config with `added` in it. Whatever the user has written there stays. */
export function configWith(
  text: string | undefined,
  added: ReadonlyMap<string, Imported>,
  dataDir: string,
): string {
  // With no connectors, its one capability is `*`, which the agents' own tools and their other servers need.
  const base = text ?? starterConfig(new Map()).replace(/^# connectors:\n(# {2}.*\n)+/m, 'connectors: {}\n');
  if (added.size === 0) return base;
  const [document, starter] = [parseDocument(base), parseDocument(starterConfig(added))];
  const [capabilities, wanted] = [document, starter].map((each) =>
    each.getIn(['contexts', 0, 'capabilities']),
  );
  if (!isSeq(capabilities) || !isSeq(wanted)) {
    throw new UsageError(`${configFileIn(dataDir)}: its first context needs a list of capabilities`);
  }
  // The first capability that matches a tool decides, so these go before `*`.
  const isAdded = (item: unknown) =>
    isMap(item) && added.has(String(item.get('tool_pattern')).split('.')[0] ?? '');
  const last = capabilities.items.findIndex((item) => isMap(item) && item.get('tool_pattern') === '*');
  capabilities.items.splice(last < 0 ? capabilities.items.length : last, 0, ...wanted.items.filter(isAdded));

  const kept = document.get('connectors');
  const connectors = isMap(kept) ? kept : document.createNode({});
  const fresh = starter.get('connectors');
  if (isMap(fresh)) connectors.items.push(...fresh.items);
  connectors.flow = false;
  document.set('connectors', connectors);
  return document.toString({ lineWidth: 120, flowCollectionPadding: false });
}
