import type { z } from 'zod';
import { ConfigError, type Fault, type UnplacedFault } from './faults.ts';
import { Source } from './source.ts';
import { validate } from './validate.ts';
import { Values } from './values.ts';

/** Reads some other YAML file as strictly as the config, but with `${` as plain text. Throws a `ConfigError`. */
export function loadDocument<Data>(file: string, schema: z.ZodType<Data>): Data {
  const source = new Source(file);
  return readValue(source, new Values(source, 'never'), source.sections, schema, []);
}

/** One part of a file. Throws a `ConfigError` that lists its faults. */
export function readValue<Data>(
  source: Source,
  values: Values,
  written: unknown,
  schema: z.ZodType<Data>,
  path: string[],
): Data {
  const { data, problems } = validate(schema, values.read(written, path), path);
  const all = [
    ...values.problems,
    ...values.withoutEchoes(problems).map((problem) => values.conceal(problem)),
  ];
  const faults = [...source.faults, ...all.map((problem) => source.place(problem))];
  if (data === undefined || faults.length > 0) throw new ConfigError(faults);
  return data;
}

/** Gives each fault in a file its line and column. */
export function placeIn(file: string, faults: readonly UnplacedFault[]): Fault[] {
  const source = new Source(file);
  return faults.map((fault) => source.place(fault));
}
