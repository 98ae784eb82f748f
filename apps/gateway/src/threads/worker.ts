// The worker of `JobThread`. A job that throws ends it, which fails that job alone.
import { parentPort } from 'node:worker_threads';
import type { JobMessage } from './job-thread.ts';

async function run({ module, name, input }: JobMessage): Promise<void> {
  const jobs = (await import(module)) as Record<string, (input: unknown) => unknown>;
  const job = jobs[name];
  if (!job) throw new Error(`${module} does not export ${name}`);
  parentPort?.postMessage(await job(input), []);
}

parentPort?.on('message', (message: JobMessage) => void run(message));
