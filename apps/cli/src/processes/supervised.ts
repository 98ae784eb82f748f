import type { ChildProcess } from 'node:child_process';
import { pause } from '#runtime';
import { Failure, UsageError } from '../failure.ts';
import { signalProcess } from './identity.ts';

const STOP_DEADLINE_MS = 15_000;
/** A program that is restarted for being broken may hang as it stops. */
const BROKEN_STOP_DEADLINE_MS = 1500;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;
const CHECK_EVERY_MS = 1000;

export interface Program {
  name: string;
  /** Spawned `detached`, it is out of reach of a terminal's Ctrl-C, and we choose the order. */
  spawn(): ChildProcess;
  /** Resolves when it is working. `ended` aborts if it exits first. */
  ready(child: ChildProcess, ended: AbortSignal): Promise<void>;
  /** Why it may have ended, for a program that does not write to our stderr. */
  exitDetail?(): string;
  /** Asked every second while it runs. If it gives a reason, the program is stopped and started again. */
  restartReason?(): Promise<string | undefined>;
  /** While it gives a reason, a program that has ended is not started again. */
  restartBlocker?(): string | undefined;
  /** It is killed if it takes longer to stop. */
  stopDeadlineMs?: number;
}

export interface Observer {
  report: (line: string) => void;
  spawned?(name: string, pid: number): void;
}

interface Run {
  child: ChildProcess;
  ready: Promise<void>;
  /** Says how it ended. */
  ended: Promise<string>;
}

/** Keeps one program running between `start` and `stop`. */
export class Supervised {
  #run?: Run;
  #stopping = new AbortController();

  constructor(
    private readonly program: Program,
    private readonly observer: Observer,
  ) {}

  get child(): ChildProcess | undefined {
    return this.#run?.child;
  }

  /** Waits until the running process works. Rejects if it ends first. */
  async whenReady<Value>(use: (child: ChildProcess) => Promise<Value>): Promise<Value | undefined> {
    const run = this.#run;
    await run?.ready;
    return run && use(run.child);
  }

  /** A program that ends before it has ever worked is not started again: this rejects. */
  async start(): Promise<void> {
    const { signal } = (this.#stopping = new AbortController());
    const run = this.#launch();
    const ending = await Promise.race([run.ended, run.ready]);
    if (ending !== undefined) {
      throw new (run.child.exitCode === 2 ? UsageError : Failure)(`could not start: ${ending}`);
    }
    void this.#keepAlive(run, signal);
  }

  /** Like `start`, with nobody waiting: however early the program ends, it is started again. */
  keepRunning(): void {
    void this.#keepAlive(this.#launch(), (this.#stopping = new AbortController()).signal);
  }

  /** SIGINT is a graceful stop for the services, NATS and Postgres alike. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    if (this.#run) await this.#end(this.#run);
  }

  async #end(
    { child, ended }: Run,
    deadlineMs = this.program.stopDeadlineMs ?? STOP_DEADLINE_MS,
  ): Promise<void> {
    child.kill('SIGINT');
    const deadline = setTimeout(() => {
      this.observer.report(`${this.program.name} did not stop in time: killing it`);
      child.kill('SIGKILL');
    }, deadlineMs);
    await ended;
    clearTimeout(deadline);
  }

  #launch(): Run {
    const { program } = this;
    const child = program.spawn();
    const { pid } = child;
    const exited = new AbortController();
    const ended = new Promise<string>((resolve) => {
      child.on('error', (error) => pid === undefined && resolve(`did not run (${error.message})`));
      child.once('exit', (code, signal) => {
        // Whatever it started goes with it.
        if (pid !== undefined) signalProcess(-pid, 'SIGKILL');
        resolve(
          signal ? `was ended by ${signal}` : `exited with code ${code}${program.exitDetail?.() ?? ''}`,
        );
      });
    }).then((how) => `${program.name} ${how}`);
    void ended.then(() => setImmediate(() => exited.abort()));
    this.#run = { child, ended, ready: program.ready(child, exited.signal) };
    // After a restart nobody waits for this; a failure then shows as the program's end.
    this.#run.ready.catch(() => {});
    if (pid !== undefined) this.observer.spawned?.(program.name, pid);
    return this.#run;
  }

  async #keepAlive(first: Run, stopping: AbortSignal): Promise<void> {
    let pauseMs = 0;
    for (let run = first; ; run = this.#launch()) {
      const since = performance.now();
      void this.#endIfBroken(run, stopping);
      const ending = await run.ended;
      if (stopping.aborted) return;
      const lasted = performance.now() - since > LONGEST_PAUSE_MS;
      pauseMs = lasted ? FIRST_PAUSE_MS : Math.min(pauseMs * 2 || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      const blocker = this.program.restartBlocker?.();
      const when = blocker ? `as soon as possible: ${blocker}` : `in ${pauseMs / 1000} s`;
      this.observer.report(`${ending}; starting it again ${when}`);
      await pause(pauseMs, stopping);
      while (!stopping.aborted && this.program.restartBlocker?.()) await pause(CHECK_EVERY_MS, stopping);
      if (stopping.aborted) return;
    }
  }

  async #endIfBroken(run: Run, stopping: AbortSignal): Promise<void> {
    const { program } = this;
    const isRunning = () => run === this.#run && !stopping.aborted;
    while (program.restartReason && isRunning()) {
      const reason = await program.restartReason().catch(() => undefined);
      if (reason && isRunning()) {
        this.observer.report(`restarting ${program.name}, since ${reason}`);
        return this.#end(run, BROKEN_STOP_DEADLINE_MS);
      }
      await pause(CHECK_EVERY_MS, stopping);
    }
  }
}
