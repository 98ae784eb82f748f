import { Problem } from '#runtime';

/** Refuses a change through the API to what the config file defines. */
export function ownedByFile(
  kind: string,
  { name, source_file }: { name: string; source_file: string | null },
) {
  if (source_file === null) return undefined;
  return new Problem(
    'conflict',
    `The ${kind} "${name}" is defined in ${source_file}. Change it there, and reload.`,
  );
}
