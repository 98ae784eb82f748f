import { compileGlob } from './glob.ts';

/** A tool gets the settings of every glob that matches it. Later ones win, key by key, and its own name wins last. */
export function compileToolSettings<Settings extends object>(
  entries: Record<string, Settings>,
): (tool: string) => Partial<Settings> {
  const compiled = Object.entries(entries).map(([glob, settings]) => ({
    glob,
    matches: compileGlob(glob),
    settings,
  }));
  return (tool) => {
    const globs = compiled.filter(({ glob, matches }) => glob !== tool && matches(tool));
    const exact = compiled.filter(({ glob }) => glob === tool);
    return [...globs, ...exact].reduce<Partial<Settings>>(
      (merged, { settings }) => ({ ...merged, ...settings }),
      {},
    );
  };
}
