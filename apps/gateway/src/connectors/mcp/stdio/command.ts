import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const TRIAL_LIMIT_MS = 30_000;

/** A process to start. */
export interface Command {
  file: string;
  args: string[];
  options: { cwd: string; env: NodeJS.ProcessEnv; uid?: number; gid?: number };
  /** Set if `file` is a sandbox that runs the server. */
  sandbox?: {
    /** The descriptor on which it tells the process group of the server. */
    infoFd?: number;
    cleanUp?(): Promise<void>;
  };
}

/** Where the program is. It throws as `spawn` would, which for a sandbox would be too late to tell why. */
export function locate({ file, options: { cwd, env } }: Command): string {
  const folders = file.includes('/') ? [''] : (env['PATH'] ?? '/usr/bin:/bin').split(delimiter);
  const found = folders.map((folder) => resolve(cwd, folder, file)).filter((path) => existsSync(path));
  const program = existsSync(cwd) ? found.find(isExecutable) : undefined;
  if (program) return program;
  throw Object.assign(new Error('cannot start'), { code: found.length > 0 ? 'EACCES' : 'ENOENT' });
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Runs it to its end, and rejects with its last complaint. */
export function tryOut({ file, args, options }: Command): Promise<void> {
  return new Promise((done, fail) => {
    execFile(file, args, { ...options, timeout: TRIAL_LIMIT_MS }, (error, _stdout, stderr) =>
      error ? fail(new Error(stderr.trim().split('\n').at(-1) || `${file} failed`)) : done(),
    );
  });
}
