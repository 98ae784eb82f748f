import { parseJson, stringifyJson } from '#json';
import type { Flow, Learned } from '#policy';
import { learnFrom } from '#results';
import { LARGE_CHARS, resultThreads } from '../../../threads/threads.ts';
import type { ToolReply } from '../../tool-call.ts';

export type ResultFlow = Pick<Flow, 'returns' | 'linksFrom'>;

/** `learnFrom`. A large result is read in a thread, and only then is the answer a promise. */
export function learnAnySize(
  session: string,
  { returns, linksFrom }: ResultFlow,
  { reply, bytes }: { reply: ToolReply; bytes: number },
  trustedFields: readonly string[] | undefined,
): Learned | Promise<Learned> {
  const flow = { returns, linksFrom };
  if (bytes < LARGE_CHARS) return learnFrom(flow, reply, trustedFields);
  return resultThreads.run(import.meta.url, learnJob, { session, size: bytes }, () => ({
    flow,
    reply: stringifyJson(reply),
    trustedFields,
  }));
}

/** Runs in the thread. */
export function learnJob(job: {
  flow: ResultFlow;
  reply: string;
  trustedFields?: readonly string[];
}): Learned {
  return learnFrom(job.flow, parseJson(job.reply, Infinity) as ToolReply, job.trustedFields);
}
