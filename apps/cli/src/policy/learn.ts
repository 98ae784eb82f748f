import { stringify } from 'yaml';
import type { LearnedContext } from '#authoring';
import { say } from '../failure.ts';
import { literal } from '../init/references.ts';
import { askControl } from '../operator/api.ts';
import { printable } from '../operator/terminal.ts';
import { locateCallward } from '../stack/locate.ts';
import { counted, printJson } from './output.ts';

export interface LearnFlags {
  session: string[];
  name: string;
  dataDir?: string;
  json?: true;
}

export async function learn({ session, name, dataDir, json }: LearnFlags): Promise<void> {
  const learned = await askControl<LearnedContext>(locateCallward(dataDir), '/firewall/learn', 'POST', {
    session_ids: session,
    name,
  });
  if (json) return printJson(learned);
  for (const line of contextLines(learned)) console.log(printable(line));
  // If stdout goes to a file, the user must still see the notes.
  if (!process.stdout.isTTY) for (const note of learned.notes) say(printable(note));
}

// Agents chose these strings. In double quotes the terminal's escapes are YAML's too, and no `${` may expand.
function contextLines({ context, calls, notes }: LearnedContext): string[] {
  const yaml = stringify(
    { contexts: [{ ...context, deny_list: undefined }] },
    (_key, value: unknown) => (typeof value === 'string' ? literal(value) : value),
    { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true, lineWidth: 0 },
  );
  const comments = [
    `Learnt from ${counted(calls, 'call')}. It has no rate limit, size limit or deny list.`,
    ...notes,
  ];
  return [...comments.map((comment) => `# ${comment}`), ...yaml.trimEnd().split('\n')];
}
