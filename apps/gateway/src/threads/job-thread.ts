import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

/** An idle thread is ended, which frees the memory of its largest job. */
const IDLE_MS = 30_000;

/** A call of the function that `module` exports as `name`. Its input and its output cross as structured clones. */
export interface JobMessage {
  module: string;
  name: string;
  input: unknown;
}

/** Runs jobs in one worker thread, one at a time. Sessions take turns, so that none waits for another's backlog. */
export class JobThread {
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #lastOfSession = new Map<string, Promise<unknown>>();

  /** `message` is called when the job's turn comes. Rejects if the job throws; the next one gets a new worker. */
  run(session: string, message: () => JobMessage): Promise<unknown> {
    const earlier = this.#lastOfSession.get(session) ?? Promise.resolve();
    const running = earlier.then(() => this.#enqueue(message));
    const last: Promise<unknown> = Promise.allSettled([running]).then(
      () => this.#lastOfSession.get(session) === last && this.#lastOfSession.delete(session),
    );
    this.#lastOfSession.set(session, last);
    return running;
  }

  #enqueue(message: () => JobMessage): Promise<unknown> {
    const running = this.#queue.then(() => this.#send(message()));
    this.#queue = Promise.allSettled([running]).then(() => undefined);
    return running;
  }

  async #send(message: JobMessage): Promise<unknown> {
    clearTimeout(this.#idleTimer);
    const worker = (this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { execArgv: [] }));
    try {
      worker.ref();
      worker.postMessage(message, []);
      const [output] = (await once(worker, 'message')) as unknown[];
      worker.unref();
      this.#idleTimer = setTimeout(() => void this.#close(), IDLE_MS).unref();
      return output;
    } catch (error) {
      await this.#close();
      throw error;
    }
  }

  async #close(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}
