import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { isMissingProgram } from '#runtime';
import { messageOf, say } from '../failure.ts';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;
const FROM_KEYBOARD = new Set(['SIGINT', 'SIGQUIT']);

/** Leaves out Callward's own variables, and any other that holds the operator's key. */
export function agentEnvironment(env: NodeJS.ProcessEnv, operatorKey: string): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => !name.startsWith('CALLWARD_') && !value?.includes(operatorKey),
    ),
  );
}

/** Takes over this process's signals when it is made, so that none can come between a session and its revocation. */
export class AgentProcess {
  #child?: ChildProcess;
  #early?: NodeJS.Signals;

  constructor() {
    for (const signal of SIGNALS) process.on(signal, () => this.#pass(signal));
  }

  /** Answers the exit code as a shell would. */
  async run(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
    if (this.#early) return codeOf(this.#early);
    try {
      this.#child = spawn(program, args, { env, stdio: 'inherit' });
      const [code, signal] = (await once(this.#child, 'exit')) as [number, null] | [null, NodeJS.Signals];
      return signal === null ? code : codeOf(signal);
    } catch (error) {
      const isMissing = isMissingProgram(error, program, env['PATH']);
      say(`cannot run ${program}: ${isMissing ? 'no such program' : messageOf(error)}`);
      return isMissing ? 127 : 126;
    }
  }

  // A terminal signals the agent itself, and many agents take a second Ctrl-C to mean more than the first.
  #pass(signal: NodeJS.Signals): void {
    if (!this.#child) this.#early = signal;
    else if (!(FROM_KEYBOARD.has(signal) && isatty(0))) this.#child.kill(signal);
  }
}

const codeOf = (signal: NodeJS.Signals) => 128 + constants.signals[signal];
