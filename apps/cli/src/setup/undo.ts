import { rmSync } from 'node:fs';
import { stopStack } from '../stack/background.ts';
import { readStartSettings, startSettingsFile } from '../stack/start-settings.ts';
import { assertWritable, settingsOf, textOf, writeClientFile } from './client-file.ts';
import { removeHook } from './hook-edits.ts';
import { digestOf } from './plan.ts';
import { confirm, type SetupFlags, show, showList } from './prompt.ts';
import { restoreServer, standingEdits } from './server-edits.ts';
import { type EditedFile, readSetupRecord, writeSetupRecord } from './setup-record.ts';

/** Reverses the edits of `setup`, and stops the stack. The config and the audit trail stay. */
export async function undoSetup(flags: SetupFlags): Promise<void> {
  const { dataDir } = flags;
  const record = readSetupRecord(dataDir);
  const files = Object.entries(record.files);
  if (files.length === 0 && !readStartSettings(dataDir))
    return show(`There is nothing to undo for ${dataDir}.`);

  const changes = files.flatMap(([file, edited]) => {
    const { lines } = undone(file, edited);
    if (lines.length > 0) assertWritable(file);
    return lines.length > 0 ? [`${edited.client}: ${file}`, ...lines.map((line) => `  ${line}`)] : [];
  });
  showList('Changes:', changes);
  if (changes.length > 0) await confirm(flags);
  for (const [file, edited] of files) {
    const { text, lines } = undone(file, edited);
    if (lines.length > 0) writeClientFile(file, text);
    delete record.files[file];
    writeSetupRecord(dataDir, record);
  }
  rmSync(startSettingsFile(dataDir), { force: true });
  await stopStack(dataDir);
  show(
    'Callward has stopped, and the agents have their own settings back. Restart them.',
    `The config and the audit trail stay in ${dataDir}.`,
  );
}

/** No text means that the file goes. */
function undone(
  file: string,
  { hook, servers, isNew, original }: EditedFile,
): { text?: string; lines: string[] } {
  const text = textOf(file);
  const read = settingsOf(file, text);
  let settings = hook ? removeHook(read, hook) : read;
  const lines = settings.text === read.text ? [] : ["- Callward's hook"];
  for (const edit of standingEdits(settings, servers)) {
    settings = restoreServer(settings, edit);
    lines.push(`~ server ${JSON.stringify(edit.path.at(-1))} is reached as it was before`);
  }
  if (original?.written === digestOf(text)) return { text: original.text, lines };
  return { text: isNew && /^\s*\{\s*\}\s*$/.test(settings.text) ? undefined : settings.text, lines };
}
