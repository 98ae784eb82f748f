import { existsSync, realpathSync } from 'node:fs';
import type { Confinement } from '#config';
import type { SandboxProgram, SandboxSetting } from '#runtime';
import { reportingGroup, underBubblewrap } from './bubblewrap.ts';
import { type Command, locate, tryOut } from './command.ts';
import { underSandboxRuntime } from './sandbox-runtime.ts';

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Its message is meant for the operator. */
export class CannotConfine extends Error {}

/** Decides how a stdio server is confined. */
export class Sandbox {
  readonly #found = new Map<string, Promise<SandboxProgram>>();
  /** What has worked once is never given up, or a server could break the sandbox and then restart without it. */
  readonly #working = new Set<string>();

  constructor(private readonly setting: SandboxSetting) {}

  /** The command to start instead. `unconfined` says why it is the same one, if the default could not be applied. */
  async wrap(command: Command, confine: Confinement | boolean): Promise<Command & { unconfined?: string }> {
    if (confine === false) return { ...command, unconfined: '"confine" is false' };
    const file = locate(command);
    const { cwd, uid, gid } = command.options;
    const trial = { file: '/bin/sh', args: ['-c', ':'], options: { cwd, uid, gid, env: {} } };
    const key = JSON.stringify([cwd, uid, confine]);
    try {
      if (!this.#working.has(key)) {
        const wrapped = await this.#wrapped(trial, confine);
        await tryOut(wrapped).finally(() => wrapped.sandbox?.cleanUp?.());
        this.#working.add(key);
      }
      const wrapped = await this.#wrapped({ ...command, file }, confine);
      return confine === true ? reportingGroup(wrapped) : wrapped;
    } catch (error) {
      if (confine === true && !this.#working.has(key)) return { ...command, unconfined: messageOf(error) };
      throw new CannotConfine(`cannot be confined: ${messageOf(error)}`);
    }
  }

  async #wrapped(command: Command, confine: Confinement | true): Promise<Command> {
    if (process.platform !== 'linux') throw new Error('bubblewrap needs Linux');
    const bwrap = await this.#find('bwrap');
    const hidden = await this.#hiddenFrom(command);
    if (confine === true) return underBubblewrap(command, bwrap.file, hidden);
    return underSandboxRuntime(command, confine, { bwrap, socat: await this.#find('socat') }, hidden);
  }

  /** A path that another user cannot reach needs no cover, and could not be given one. */
  async #hiddenFrom({ options: { uid, gid } }: Command): Promise<string[]> {
    const paths = this.setting.hidden.filter((path) => existsSync(path)).map((path) => realpathSync(path));
    const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
    if (uid === undefined) return outermost;
    const options = { cwd: '/', env: {}, uid, gid };
    const reached = await Promise.allSettled(
      outermost.map((path) => tryOut({ file: '/bin/sh', args: ['-c', 'test -e "$0"', path], options })),
    );
    return outermost.filter((_, at) => reached[at]?.status === 'fulfilled');
  }

  #find(command: 'bwrap' | 'socat'): Promise<SandboxProgram> {
    const found = this.#found.get(command) ?? this.setting.find(command);
    this.#found.set(command, found);
    return found;
  }
}
