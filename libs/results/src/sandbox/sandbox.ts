import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ExactNumber, type Json, parseJson, stringifyJson } from '#json';
import { Refusal } from '#refusal';
import { type Job, type Outcome, TIME_LIMIT_MS } from './limits.ts';
import { JobQueue } from './job-queue.ts';

const THREADS = 6;
const THREADS_PER_OWNER = 3;
const WAIT_LIMIT_MS = 15_000;

/** Runs an agent's function on a copy of some data: off the event loop, in a fresh context each time. */
export class Sandbox {
  readonly #idle: Worker[] = [];
  readonly #queue = new JobQueue(THREADS, THREADS_PER_OWNER);

  /** Never rejects. Threads are shared fairly between `owner`s. */
  async run(owner: string, code: string, data: Json, stop: AbortController): Promise<Json | Refusal> {
    const bigMark = crypto.randomUUID();
    const job = { code, data: withBigints(data, bigMark), bigMark };
    let limit = setTimeout(() => stop.abort('the sandbox is busy'), WAIT_LIMIT_MS);
    const onStart = () => {
      clearTimeout(limit);
      limit = setTimeout(() => stop.abort(`it ran for over ${TIME_LIMIT_MS / 1000} s`), TIME_LIMIT_MS);
    };
    try {
      const outcome = await this.#queue.run(owner, stop.signal, () =>
        this.#runOnThread(job, stop.signal, onStart),
      );
      if ('fault' in outcome) return failed(outcome.fault);
      return parseJson(outcome.output.replace(new RegExp(`"${bigMark}(-?\\d+)"`, 'g'), '$1'));
    } catch {
      const why: unknown = stop.signal.reason;
      return failed(typeof why === 'string' ? why : 'it was stopped, or its value cannot be sent as JSON');
    } finally {
      clearTimeout(limit);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#idle.splice(0).map((thread) => thread.terminate()));
  }

  /** A thread is reused only after a function that succeeded. */
  async #runOnThread(job: Job, signal: AbortSignal, onStart: () => void): Promise<Outcome> {
    const idle = this.#idle.pop();
    const thread = idle ?? startThread();
    let outcome: Outcome | undefined;
    try {
      if (!idle) await once(thread, 'message', { signal });
      onStart();
      thread.postMessage(job);
      [outcome] = (await once(thread, 'message', { signal })) as [Outcome];
      return outcome;
    } finally {
      if (outcome && 'output' in outcome) this.#idle.push(thread);
      else await thread.terminate();
    }
  }
}

function startThread(): Worker {
  // What the engine prints when it aborts could quote the data.
  const thread = new Worker(new URL('worker.js', import.meta.url), {
    env: {},
    execArgv: [],
    stdout: true,
    stderr: true,
  });
  thread.on('error', () => undefined).unref();
  return thread;
}

/** An integer that a `number` cannot hold reaches the function as a `bigint`, so that no digit changes. */
function withBigints(data: Json, bigMark: string): string {
  return stringifyJson(data, function (this: Record<string, unknown>, key, value) {
    const original = this[key];
    const isBig = original instanceof ExactNumber && /^-?\d{16,}$/.test(original.spelling);
    return isBig ? bigMark + original.spelling : value;
  });
}

/** The function's error message may quote the data, so it stays out of the event. */
function failed(fault: string): Refusal {
  const reason = 'The tool ran, but _transform failed';
  return new Refusal('TRANSFORM_FAILED', `${reason}: ${fault}`, {}, `${reason}.`);
}
