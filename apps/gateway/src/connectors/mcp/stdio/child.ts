import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMissingProgram, signalOnExit } from '#runtime';
import { accountOf } from './account.ts';
import type { Command } from './command.ts';
import type { Launch } from './launch.ts';
import { CannotConfine, type Sandbox } from './sandbox.ts';

const BASE_VARIABLES = ['PATH', 'LANG', 'LC_ALL', 'TZ'];
const USER_VARIABLES = ['HOME', 'USER', 'LOGNAME', 'TMPDIR'];
const GRACE_MS = 500;

/** A server's process, and everything that it starts: they form one process group, and end together. */
export class Child {
  /** Resolves, with how the process ended, once its group has been killed too. */
  readonly ended: Promise<string>;
  /** Why it is in no sandbox. */
  readonly unconfined?: string;
  /** In a sandbox, the server has a group of its own. It ends with the outer one. */
  private serverGroup?: number;

  private constructor(
    readonly process: ChildProcessWithoutNullStreams,
    private readonly group: number,
    { sandbox, unconfined }: Command & { unconfined?: string },
  ) {
    this.unconfined = unconfined;
    // Registered first, so that the group is killed before the process that watches it is released.
    process.once('exit', () => this.signal('SIGKILL'));
    const untethered = signalOnExit(process, ['KILL'], -group);
    this.ended = once(process, 'exit').then(async ([status, signal]) => {
      await untethered;
      await sandbox?.cleanUp?.();
      // A sandbox reports a signal as a shell does.
      signal ??=
        sandbox && Object.entries(constants.signals).find(([, number]) => 128 + number === status)?.[0];
      return signal ? `was ended by ${signal}` : `exited with status ${status}`;
    });
    if (sandbox?.infoFd === undefined) return;
    json(process.stdio[sandbox.infoFd] as Readable).then(
      (info) => (this.serverGroup = (info as { 'child-pid': number })['child-pid']),
      () => {},
    );
  }

  static async start({ command, args, env, cwd, user, confine }: Launch, sandbox?: Sandbox): Promise<Child> {
    const account = user === undefined ? undefined : await accountOf(user);
    const inherited = [...BASE_VARIABLES, ...(account ? [] : USER_VARIABLES)];
    const base = Object.fromEntries(inherited.map((name) => [name, process.env[name]]));
    const options = { cwd, env: { ...base, ...account?.env, ...env }, uid: account?.uid, gid: account?.gid };
    let toRun: Command = { file: command, args, options };
    try {
      if (sandbox) toRun = await sandbox.wrap(toRun, confine);
      else if (typeof confine === 'object')
        throw new CannotConfine('cannot be confined: there is no sandbox');
      const stdio = Array.from({ length: (toRun.sandbox?.infoFd ?? 2) + 1 }, () => 'pipe' as const);
      const child = spawn(toRun.file, toRun.args, { ...toRun.options, stdio, detached: true });
      if (child.pid === undefined) throw (await once(child, 'error'))[0];
      return new Child(child, child.pid, toRun);
    } catch (error) {
      await toRun.sandbox?.cleanUp?.();
      if (error instanceof CannotConfine) throw error;
      const isMissing = isMissingProgram(error, command, options.env['PATH'], cwd);
      const code = isMissing ? 'ENOENT' : (error as NodeJS.ErrnoException).code;
      throw new Error(whyNotStarted(code, command, cwd, user));
    }
  }

  /** Closes its stdin, then sends SIGTERM, then SIGKILL. */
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
      process.kill(-((signal === 'SIGTERM' && this.serverGroup) || this.group), signal);
    } catch {
      // The group has no member left.
    }
  }
}

function whyNotStarted(code: string | undefined, command: string, cwd: string, user?: string): string {
  if (code === 'EPERM' && user)
    return `cannot switch to the user "${user}"; run Callward as root, or remove "user"`;
  if (!existsSync(cwd)) return `cannot start in ${cwd}: no such folder`;
  const fault = code === 'ENOENT' ? 'cannot find the command' : `cannot start (${code}) the command`;
  // A whole command line may hold a secret, and workspace members can read this message.
  return /\s/.test(command) ? `${fault}; its arguments go in "args"` : `${fault} "${command}"`;
}
