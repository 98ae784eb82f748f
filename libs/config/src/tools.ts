import { z } from 'zod';
import { globSchema } from '#policy';
import { ConfigError } from './faults.ts';
import { loadConfig } from './load.ts';
import { toolSettings } from './sections/connectors.ts';
import { workspaceSchema } from './sections/workspace.ts';
import { Source } from './source.ts';
import { validate } from './validate.ts';
import { Values } from './values.ts';

const KEYS = ['workspace', 'tools'];
const connectorsSchema = z.record(
  z.string(),
  z.object({ workspace: workspaceSchema, tools: z.record(globSchema, toolSettings).default({}) }),
);

export type ToolsConfig = ReturnType<typeof loadTools>;

/** What the file says of tools. It reads no command, address or credential of a connector. */
export function loadTools(file: string | undefined) {
  const connectors = file === undefined ? {} : readConnectors(new Source(file));
  return { ...loadConfig(file, ['local_tools', 'skills']), connectors };
}

function readConnectors(source: Source): z.output<typeof connectorsSchema> {
  const entries = Object.entries(source.sections['connectors'] ?? {}).map(
    ([name, entry]: [string, unknown]) => [
      name,
      Object.fromEntries(Object.entries(entry ?? {}).filter(([key]) => KEYS.includes(key))),
    ],
  );
  const values = new Values(source);
  const written = values.read(Object.fromEntries(entries), ['connectors']);
  const { data, problems } = validate(connectorsSchema, written, ['connectors']);
  if (data && values.problems.length === 0) return data;
  const faults = [...values.problems, ...values.withoutEchoes(problems).map((each) => values.conceal(each))];
  throw new ConfigError(faults.map((fault) => source.place(fault)));
}
