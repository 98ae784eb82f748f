import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { accountOf } from './account.ts';
import type { Launch } from './launch.ts';

const BASE_VARIABLES = ['PATH', 'LANG', 'LC_ALL', 'TZ'];
const USER_VARIABLES = ['HOME', 'USER', 'LOGNAME', 'TMPDIR'];
const GRACE_MS = 500;

// Waits for its input to close, which the system does when Callward ends, even by SIGKILL.
const REAPER = 'read _; kill -s KILL -- "-$0"';

/** A server's process, and everything that it starts: they form one process group, and end together. */
export class Child {
  /** Resolves, with how the process ended, once its group has been killed too. */
  readonly ended: Promise<string>;

  private constructor(
    readonly process: ChildProcessWithoutNullStreams,
    private readonly group: number,
  ) {
    const reaper = spawn('/bin/sh', ['-c', REAPER, String(group)], {
      detached: true,
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const reaped = once(reaper, 'exit').catch(() => {});
    this.ended = once(process, 'exit').then(async ([status, signal]) => {
      this.signal('SIGKILL');
      reaper.kill('SIGKILL');
      await reaped;
      return signal ? `was ended by ${signal}` : `exited with status ${status}`;
    });
  }

  static async start({ command, args, env, cwd, user }: Launch): Promise<Child> {
    const account = user === undefined ? undefined : await accountOf(user);
    const inherited = [...BASE_VARIABLES, ...(account ? [] : USER_VARIABLES)];
    const base = Object.fromEntries(inherited.map((name) => [name, process.env[name]]));
    try {
      const options = {
        cwd,
        env: { ...base, ...account?.env, ...env },
        uid: account?.uid,
        gid: account?.gid,
      };
      const child = spawn(command, args, { ...options, detached: true });
      if (child.pid === undefined) throw (await once(child, 'error'))[0];
      return new Child(child, child.pid);
    } catch (error) {
      throw new Error(whyNotStarted((error as NodeJS.ErrnoException).code, command, cwd, user));
    }
  }

  /** Closes its input, then asks, then insists. */
  async stop(): Promise<void> {
    this.process.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (await Promise.race([this.ended, sleep(GRACE_MS, false, { ref: false })])) return;
      this.signal(signal);
    }
    await this.ended;
  }

  private signal(signal: NodeJS.Signals): void {
    try {
      process.kill(-this.group, signal);
    } catch {
      // The group has no member left.
    }
  }
}

function whyNotStarted(code: string | undefined, command: string, cwd: string, user?: string): string {
  if (code === 'EPERM' && user)
    return `cannot switch to the user "${user}"; run Callward as root, or remove "user"`;
  if (!existsSync(cwd)) return `cannot start in ${cwd}: no such folder`;
  if (code !== 'ENOENT') return `cannot start "${command}" (${code})`;
  return `cannot find the command "${command}"${command.includes(' ') ? '; its arguments go in "args"' : ''}`;
}
