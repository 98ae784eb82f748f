import { Refusal } from '#refusal';
import { log, Problem } from '#runtime';
import type { AgentReply } from '#seal';

const UNAVAILABLE = new Refusal('UNAVAILABLE', 'Sessions cannot be reached now. Try again shortly.');

/** Serves a request that a gateway makes for an agent. A `Problem` here is a write that did not reach NATS. */
export async function answerAgent<Value>(
  handle: () => Promise<Value | Refusal | Problem>,
): Promise<AgentReply<Value>> {
  try {
    const value = await handle();
    if (value instanceof Problem) return { refusal: UNAVAILABLE };
    return value instanceof Refusal ? { refusal: value } : { value };
  } catch (err) {
    log.error({ err }, "an agent's request failed");
    return { refusal: UNAVAILABLE };
  }
}
