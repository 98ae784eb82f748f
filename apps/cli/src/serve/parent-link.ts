import type { ChildProcess } from 'node:child_process';
import cluster from 'node:cluster';
import { on, once } from 'node:events';
import type { Snapshot } from '#runtime/telemetry';
import type { ServiceName } from '../stack/services.ts';

/** With `up` gone its stores are going too, and a service could wait for them for ever. */
const ORPHAN_GRACE_MS = 3000;

/** A child gives each of its metrics 4 s, and then answers without it. */
const ANSWER_MS = { notReadyReason: 2000, snapshot: 5000, reload: 60_000 };

/** What a parent may ask a service that runs as its child. */
export interface Answers {
  notReadyReason: string | undefined;
  snapshot: Snapshot;
  /** Has it read the config file again. Answers the fault, if it keeps the config that it had. */
  reload: string | undefined;
}

interface Question {
  id: number;
  topic: keyof Answers;
  /** Which one, of a child that runs several. */
  service?: ServiceName;
}

/** The options count as the question numbered 0, which is answered with the service's URL once it has started. */
const STARTED = 0;
let lastId = STARTED;

/** Gives a child its options, which is the word to go. */
export function started(child: ChildProcess, options: object, ended: AbortSignal) {
  return exchange<string | undefined>(child, options, STARTED, ended);
}

export function ask<Topic extends keyof Answers>(
  child: ChildProcess,
  topic: Topic,
  service?: ServiceName,
): Promise<Answers[Topic]> {
  const id = ++lastId;
  return exchange(
    child,
    { id, topic, service } satisfies Question,
    id,
    AbortSignal.timeout(ANSWER_MS[topic]),
  );
}

async function exchange<Value>(child: ChildProcess, message: object, id: number, signal: AbortSignal) {
  // If it cannot be sent the child is ending, which is reported in its own right.
  child.send(message, () => {});
  const replies = on(child, 'message', { signal }) as AsyncIterable<[{ id: number; value: Value }]>;
  for await (const [reply] of replies) if (reply.id === id) return reply.value;
  throw new Error('the child sent no answer');
}

/**
 * The child's side: has it end with its parent, and resolves with its options. They arrive over IPC, which keeps
 * secrets out of the command line and the environment.
 */
export async function followParent<Options>(): Promise<Options> {
  if (!process.connected) process.exit(1);
  process.once('disconnect', () => {
    setTimeout(() => process.exit(1), ORPHAN_GRACE_MS);
    process.emit('SIGTERM');
  });
  const received = once(process, 'message') as Promise<[Options]>;
  if (cluster.worker) {
    // Or else Node would end a worker the moment that its parent has gone.
    cluster.worker.exitedAfterDisconnect = true;
    cluster.worker.send('waiting');
  }
  return (await received)[0];
}

/** The child's side: says that it has started, and answers from then on. */
export function reportToParent(url: string | undefined, answer: (question: Question) => unknown): void {
  const send = (id: number, value: unknown) => process.send?.({ id, value }, () => {});
  process.on('message', (message: Question) => {
    void Promise.resolve(answer(message)).then((value) => send(message.id, value));
  });
  send(STARTED, url);
}
