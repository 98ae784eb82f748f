import { isJsonObject, type JsonObject } from '#json';
import { readInvocation } from './invocation.ts';
import { programTable } from './programs/table.ts';
import type { Risk } from './risks.ts';
import type { ToolTraits } from './tool-names.ts';

/** The risks that a tool's name and options show, where it takes no command. */
export function risksOfTool({ risk, gitCommand, deletesMatches }: ToolTraits, args: JsonObject): Risk[] {
  if (gitCommand)
    return readInvocation(programTable(undefined).subcommands.get('git'), [gitCommand, ...gitWords(args)])
      .risks;
  const { filter = {} } = args;
  if (deletesMatches && 'collection' in args && isJsonObject(filter) && Object.keys(filter).length === 0)
    return ['drops_data'];
  return risk ? [risk] : [];
}

/** `{mode: "hard", dryRun: true, branch: "main"}` is `--hard --dry-run main`. */
function gitWords(args: JsonObject): string[] {
  return Object.entries(args).flatMap(([key, value]) => {
    const name = key.replace(/_|(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
    if (value === true) return `--${name}`;
    if (typeof value !== 'string') return [];
    if (name === 'mode') return `--${value.toLowerCase()}`;
    return /^(?:branch|remote-branch|refspec)$/.test(name) ? value : [];
  });
}
