// The worker of `ResultThread`. A job that throws ends it, and its result is withheld.
import { parentPort } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { parseJson, stringifyJson } from '#json';
import { type CompiledPolicy, compilePolicy, type StoredPolicy } from '#policy';
import { Refusal } from '#refusal';
import { type AsyncLayers, Presenter } from '#results';
import { presentReply } from './present-reply.ts';
import type { JobOutcome, PrintedJob, ResultJob } from './result-thread.ts';

const policies = new LRUCache<string, CompiledPolicy>({
  max: 16,
  memoMethod: (text) => compilePolicy(parseJson(text) as unknown as StoredPolicy),
});

const unavailable = () => Promise.reject(new Error('this layer runs only on the main thread'));
const asyncLayers: AsyncLayers = {
  transform: unavailable,
  screenGuidance: unavailable,
  screenResult: unavailable,
};

async function run({ policy, rest }: PrintedJob): Promise<JobOutcome> {
  const { reply, call, layers } = parseJson(rest, Infinity) as unknown as ResultJob;
  const presented = await presentReply(
    reply,
    policy === undefined ? undefined : policies.memo(policy),
    call,
    layers && {
      presenter: new Presenter(layers.present, layers.outputSchema),
      options: layers.options,
      asyncLayers,
    },
  );
  const { answer } = presented;
  // The decision also holds the result, which must not be copied back with it.
  const evaluated = presented.evaluated && { ...presented.evaluated, result: undefined };
  const outcome = { evaluated, layers: presented.layers };
  if (answer instanceof Refusal) return { ...outcome, answer };
  const isUnchanged = 'result' in answer && 'result' in reply && answer.result === reply.result;
  return isUnchanged ? outcome : { ...outcome, answer: stringifyJson(answer) };
}

parentPort?.on(
  'message',
  (job: PrintedJob) => void run(job).then((outcome) => parentPort?.postMessage(outcome, [])),
);
