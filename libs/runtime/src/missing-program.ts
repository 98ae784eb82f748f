import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/**
 * Whether `command` failed to start because there is no such program. The system's search of the PATH ends in EACCES
 * if it passed any folder that it may not enter, even though no folder holds the program.
 */
export function isMissingProgram(error: unknown, command: string, path = '', cwd = '.'): boolean {
  const { code } = error as NodeJS.ErrnoException;
  if (code !== 'EACCES' || command.includes('/')) return code === 'ENOENT';
  return !path.split(delimiter).some((folder) => existsSync(resolve(cwd, folder, command)));
}
