import fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { hasCode, messageOf, UsageError } from '../failure.ts';
import { parseSettings } from '../init/settings-file.ts';
import { readText, type SettingsText } from '../init/settings-text.ts';

export const textOf = (file: string) => (fs.existsSync(file) ? readText(file) : undefined);

/** A missing or blank file has no settings. */
export function settingsOf(file: string, text = textOf(file)): SettingsText {
  return parseSettings(file, text?.trim() || file.endsWith('.toml') ? (text ?? '') : '{}\n');
}

export function assertWritable(file: string): void {
  const target = targetOf(file);
  let folder = dirname(target);
  while (!fs.existsSync(folder)) folder = dirname(folder);
  try {
    for (const path of fs.existsSync(target) ? [target, folder] : [folder])
      fs.accessSync(path, fs.constants.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${messageOf(error)}`);
  }
}

/** A client sees the old text or the new, never a part. The file keeps its links, mode and owner. */
export function writeClientFile(file: string, text: string | undefined): void {
  const target = targetOf(file);
  if (text === undefined) return fs.rmSync(target, { force: true });
  const earlier = fs.statSync(target, { throwIfNoEntry: false });
  // A rename would part it from its other hard links.
  if (earlier && earlier.nlink > 1) return fs.writeFileSync(target, text, { flush: true });
  const draft = `${target}.${process.pid}.new`;
  try {
    fs.mkdirSync(dirname(target), { recursive: true });
    fs.writeFileSync(draft, text, { flag: 'wx', mode: 0o600, flush: true });
    if (earlier) {
      fs.chownSync(draft, earlier.uid, earlier.gid);
      fs.chmodSync(draft, earlier.mode);
    }
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw new UsageError(`cannot write ${file}: ${messageOf(error)}`);
  }
}

/** Also for a link whose target does not exist yet. */
function targetOf(file: string): string {
  try {
    return fs.realpathSync(file);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw new UsageError(`cannot read ${file}: ${messageOf(error)}`);
    const isLink = fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? targetOf(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file))) : file;
  }
}
