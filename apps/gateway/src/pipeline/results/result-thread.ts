import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type Json, stringifyJson } from '#json';
import type { Call, StoredPolicy } from '#policy';
import { Refusal } from '#refusal';
import type { ResultOptions } from '#results';
import { parseJsonYielding } from '#runtime';
import type { Tool } from '../../connectors/index.ts';
import type { ToolReply } from '../tool-call.ts';
import type { Presented } from './present-reply.ts';

/** An idle thread is ended, which frees the memory of its largest result. */
const IDLE_MS = 30_000;

export interface ResultJob {
  reply: ToolReply;
  policy: StoredPolicy | undefined;
  call: Pick<Call, 'tool' | 'skill'>;
  layers?: { present: NonNullable<Tool['settings']['present']>; outputSchema?: Json; options: ResultOptions };
}

/** The policy is printed apart, so that the worker can tell one that it has compiled. */
export interface PrintedJob {
  policy: string | undefined;
  rest: string;
}

/** `answer` is the printed reply, or missing if that is unchanged. */
export type JobOutcome = Omit<Presented, 'answer'> & { answer?: string | Refusal };

/** Presents large results in a worker thread, one at a time, so that the event loop stays free. */
export class ResultThread {
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** Rejects if the worker fails. The next job gets a new one. */
  async present(job: ResultJob): Promise<Presented> {
    const running = this.#queue.then(() => this.#run(job));
    this.#queue = Promise.allSettled([running]).then(() => undefined);
    const { answer, ...rest } = await running;
    if (answer === undefined) return { ...rest, answer: job.reply };
    if (typeof answer === 'string')
      return { ...rest, answer: (await parseJsonYielding(answer, Infinity)) as ToolReply };
    return { ...rest, answer: new Refusal(answer.name, answer.message, answer.details, answer.reason) };
  }

  async close(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    clearTimeout(this.#idleTimer);
    await worker?.terminate();
  }

  async #run({ policy, ...rest }: ResultJob): Promise<JobOutcome> {
    clearTimeout(this.#idleTimer);
    const worker = (this.#worker ??= new Worker(new URL('result-worker.js', import.meta.url), {
      execArgv: [],
    }));
    try {
      const job: PrintedJob = { policy: policy && stringifyJson(policy), rest: stringifyJson(rest) };
      worker.postMessage(job, []);
      const [outcome] = (await once(worker, 'message')) as [JobOutcome];
      this.#idleTimer = setTimeout(() => void this.close(), IDLE_MS).unref();
      return outcome;
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}
