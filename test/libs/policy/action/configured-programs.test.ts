import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolCatalog } from '#authoring';
import { loadPolicyConfig } from '#config';
import { actionOf } from '#policy';
import { tempFolder } from '../../../support/folders.ts';

test("a tool's `programs` describe commands for that tool alone", () => {
  const file = join(tempFolder(), 'callward.yaml');
  const programs = { 'acme wipe': { risk: 'drops_data' } };
  const connectors = { up: { command: 'server', tools: { run: { programs } } } };
  writeFileSync(file, JSON.stringify({ connectors, local_tools: { 'builtin.shell': { programs } } }));
  const catalog = new ToolCatalog(loadPolicyConfig(file).tools, 'default');
  const risks = ['builtin.shell', 'up.run', 'up.other'].map((tool) => [
    ...actionOf(catalog.prepare({ tool, args: { command: 'acme wipe' } })).risks,
  ]);
  expect(risks).toEqual([['drops_data'], ['drops_data'], []]);
});
