import { type LearnedContext, toYaml } from '#authoring';
import { say } from '../failure.ts';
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

function contextLines({ context, calls, notes }: LearnedContext): string[] {
  const yaml = toYaml({ contexts: [{ ...context, deny_list: undefined }] }, { forConfig: true });
  const comments = [
    `Learnt from ${counted(calls, 'call')}. It has no rate limit, size limit or deny list.`,
    ...notes,
  ];
  return [...comments.map((comment) => `# ${comment}`), ...yaml.trimEnd().split('\n')];
}
